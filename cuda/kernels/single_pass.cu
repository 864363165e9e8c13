// Loss and gradient in one read of X. A team loads a row into registers, forms its margin and
// error, and adds error·x to its gradient before it lets the row go.
#include "kernels/team.cuh"

namespace fastlogit::gpu {
namespace {

template <class T, int kVectors, int kRows>
FASTLOGIT_KERNEL(kVectors < 8 ? 2 : 1)
single_pass_kernel(DeviceRows<T> data, DeviceModels<T> models, PassRule rule, RowGrid grid,
                   double* partials) {
  constexpr int kSize = kVectorSize<T>;
  const Team team(grid.lanes);
  const int vectors = static_cast<int>(data.vectors());
  // Neighbouring blocks take the same rows for different models, and so share them through L2.
  const Index model = blockIdx.x % models.count;
  const Index block = blockIdx.x / models.count;

  Vector<T> weights[kVectors];
  Vector<T> gradient[kVectors] = {};
#pragma unroll
  for (int v = 0; v < kVectors; ++v) {
    const int at = team.lane + v * team.lanes;
    weights[v] = load_if(at < vectors, models.weights, model * vectors + at);
  }
  const T intercept = models.intercepts[model];
  T error_sum = 0;
  T loss_sum = 0;

  // Offsets within a block fit in 32 bits, which saves registers.
  const Index start = block * grid.rows_per_block;
  const T* rows = data.x + start * data.pitch();
  const int end = static_cast<int>(end_of_block(grid, block, data.rows) - start);
  // The bounds are the same for every thread, as the sums over lanes require.
  for (int first = 0; first < end; first += team.count * kRows) {
    Vector<T> x[kRows][kVectors];
    T labels[kRows];
    // All loads start before any is used.
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const int row = first + r * team.count + team.index;
#pragma unroll
      for (int v = 0; v < kVectors; ++v) {
        const int at = team.lane + v * team.lanes;
        x[r][v] = load_if(row < end && at < vectors, rows, row * vectors + at);
      }
      labels[r] = row < end ? data.labels[start + row] : T{0};
    }

    T margins[kRows] = {};
#pragma unroll
    for (int v = 0; v < kVectors; ++v) {
      // The shift comes from L1 each time: there are no registers to spare for it.
      const int at = team.lane + v * team.lanes;
      const Vector<T> shift = load_if(at < vectors && models.shift != nullptr, models.shift, at);
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
#pragma unroll
        for (int i = 0; i < kSize; ++i) {
          x[r][v][i] -= shift[i];
          margins[r] += x[r][v][i] * weights[v][i];
        }
      }
    }
    sum_over_lanes(team, margins);

#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const int row = first + r * team.count + team.index;
      if (row >= end) continue;
      const T row_weight = weight_of(data, start + row, rule.folds, model);
      const T error = row_weight * row_error(rule.loss, margins[r] + intercept, labels[r]);
      error_sum += error;
      loss_sum += row_weight * row_loss(rule.loss, margins[r] + intercept, labels[r]);
#pragma unroll
      for (int i = 0; i < kVectors * kSize; ++i) {
        gradient[i / kSize][i % kSize] += error * x[r][i / kSize][i % kSize];
      }
    }
  }

  double* out = partials + blockIdx.x * PassSums::per_model(data.features);
#pragma unroll
  for (int v = 0; v < kVectors; ++v) {
    double sums[kSize];
#pragma unroll
    for (int i = 0; i < kSize; ++i) sums[i] = gradient[v][i];
    sum_over_teams(team, sums);
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      const int feature = (team.lane + v * team.lanes) * kSize + i;
      if (team.index == 0 && feature < data.features) out[feature] = sums[i];
    }
  }
  double sums[2] = {error_sum, loss_sum};
  sum_over_teams(team, sums);
  if (threadIdx.x == 0) {
    out[data.features] = sums[0];
    out[data.features + 1] = sums[1];
  }
}

template <class T, std::size_t kShape = 0>
auto kernel_for(int vectors_per_lane) {
  constexpr RegisterShape kRegisters = kRegisterShapes[kShape];
  if constexpr (kShape + 1 < kRegisterShapes.size()) {
    if (vectors_per_lane > kRegisters.vectors_per_lane) {
      return kernel_for<T, kShape + 1>(vectors_per_lane);
    }
  }
  return &single_pass_kernel<T, kRegisters.vectors_per_lane, kRegisters.rows>;
}

}  // namespace

template <class T>
void single_pass(const DeviceRows<T>& data, const DeviceModels<T>& models, const PassRule& rule,
                 int vectors_per_lane, const RowGrid& grid, double* partials,
                 const Stream& stream) {
  launch<shared_bytes_for(4)>(kernel_for<T>(vectors_per_lane), grid.blocks * models.count, stream,
                              data, models, rule, grid, partials);
}

template decltype(single_pass<float>) single_pass<float>;
template decltype(single_pass<double>) single_pass<double>;

}  // namespace fastlogit::gpu
