// What the kernels share: vector loads, a thread's place in its team, and sums over threads.
#pragma once

#include "core/row_loss.h"
#include "kernels/kernels.h"
#include "runtime/launch.cuh"

namespace fastlogit::gpu {

/// The alignment makes a copy one 16-byte instruction.
template <class T, int kSize = kVectorSize<T>>
struct alignas(kVectorBytes) Vector {
  T value[kSize];
  __device__ T& operator[](int index) { return value[index]; }
  __device__ T operator[](int index) const { return value[index]; }
};

/// Vector `index` of `row`, or zeros if the lane has nothing to load.
template <class T, int kSize = kVectorSize<T>>
__device__ Vector<T, kSize> load_if(bool present, const T* row, Index index) {
  Vector<T, kSize> vector{};
  if (present) vector = reinterpret_cast<const Vector<T, kSize>*>(row)[index];
  return vector;
}

struct Team {
  __device__ explicit Team(int size)
      : lanes(size),
        lane(static_cast<int>(threadIdx.x) % size),
        index(static_cast<int>(threadIdx.x) / size),
        count(kBlockThreads / size) {}

  int lanes;
  int lane;
  int index;  ///< Of this team in its block.
  int count;  ///< Of teams in a block.
};

template <class T>
__device__ T combine(Combine how, T a, T b) {
  if (how == Combine::sum) return a + b;
  return (how == Combine::minimum) == (b < a) ? b : a;
}

/// Shared memory that `combine_threads` needs for `count` values a thread.
constexpr int shared_bytes_for(int count) {
  return count * kBlockThreads * static_cast<int>(sizeof(double));
}

/// Combines `values` over the threads whose indices differ only in the bits from `low` up to, but
/// not including, `high`; all of them get the result. Every thread of the block must call it.
template <class T, int kCount>
__device__ void combine_threads(Combine how, T (&values)[kCount], int low, int high) {
  for (int distance = low; distance < high && distance < kWarpThreads; distance *= 2) {
#pragma unroll
    for (T& value : values) value = combine(how, value, __shfl_xor_sync(~0U, value, distance));
  }
  const int step = low > kWarpThreads ? low : kWarpThreads;
  if (step >= high) return;

  T* shared = reinterpret_cast<T*>(shared_memory);
  const int thread = static_cast<int>(threadIdx.x);
#pragma unroll
  for (int i = 0; i < kCount; ++i) shared[i * kBlockThreads + thread] = values[i];
  __syncthreads();  // Other warps' values are written before they are read.
  const int first = thread & ~(high - step);
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    values[i] = shared[i * kBlockThreads + first];
    for (int other = step; other < high; other += step) {
      values[i] = combine(how, values[i], shared[i * kBlockThreads + first + other]);
    }
  }
  __syncthreads();  // All have read them before the next call overwrites them.
}

template <class T, int kCount>
__device__ void sum_over_lanes(const Team& team, T (&values)[kCount]) {
  combine_threads(Combine::sum, values, 1, team.lanes);
}

template <class T, int kCount>
__device__ void sum_over_teams(const Team& team, T (&values)[kCount]) {
  combine_threads(Combine::sum, values, team.lanes, kBlockThreads);
}

/// (x - shift)·weights for a row of any width, in the precision of the weights, for the whole team.
/// A team that is past the last row passes `present` false, and still takes part in the sum.
template <class T, class C>
__device__ C team_dot(const Team& team, const DeviceRows<T>& data, Index row, bool present,
                      const C* weights, const C* shift = nullptr, T* centred = nullptr) {
  constexpr int kSize = kVectorSize<T>;
  C sum[1] = {0};
  const Index vectors = present ? data.vectors() : 0;
#pragma unroll 4
  for (Index v = team.lane; v < vectors; v += team.lanes) {
    Vector<T> x = load_if(true, data.x, row * vectors + v);
    const auto weight = load_if<C, kSize>(true, weights, v);
    const auto offset = load_if<C, kSize>(shift != nullptr, shift, v);
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      const C value = x[i] - offset[i];
      sum[0] += value * weight[i];
      x[i] = static_cast<T>(value);
    }
    if (centred != nullptr) reinterpret_cast<Vector<T>*>(centred)[row * vectors + v] = x;
  }
  sum_over_lanes(team, sum);
  return sum[0];
}

/// As `team_dot`, in float64, for a dense or sparse line and a vector with no padding.
template <class T>
__device__ double line_dot(const Team& team, const DeviceLines<T>& lines, Index line, bool present,
                           const double* vector) {
  double sum[1] = {0};
  const Index start = present ? lines.start_of(line) : 0;
  const Index length = present ? lines.length_of(line) : 0;
  for (Index at = team.lane; at < length; at += team.lanes)
    sum[0] += lines.values[start + at] * vector[lines.column_of(start, at)];
  sum_over_lanes(team, sum);
  return sum[0];
}

/// For the models of group `fold`.
template <class T>
__device__ T weight_of(const DeviceRows<T>& data, Index row, FoldRows folds = FoldRows::all,
                       Index fold = 0) {
  if (folds != FoldRows::all &&
      (data.folds[row] == static_cast<T>(fold)) != (folds == FoldRows::own))
    return 0;
  return data.weights == nullptr ? T{1} : data.weights[row];
}

/// The end of the rows of `block`.
__device__ inline Index end_of_block(const RowGrid& grid, Index block, Index rows) {
  const Index end = (block + 1) * grid.rows_per_block;
  return end < rows ? end : rows;
}

}  // namespace fastlogit::gpu
