// Each column's sum, sum of squares, least and greatest value, in float64. A block takes a run of
// rows and one vector of columns for each lane.
#include "kernels/team.cuh"

namespace fastlogit::gpu {
namespace {

template <class T>
FASTLOGIT_KERNEL(2)
column_sums_kernel(DeviceRows<T> data, RowGrid grid, double* partials) {
  constexpr int kSize = kVectorSize<T>;
  const Team team(grid.lanes);
  const Index vectors = data.vectors();
  const Index strips = divide_up(vectors, team.lanes);
  const Index block = blockIdx.x / strips;
  const Index at = blockIdx.x % strips * team.lanes + team.lane;

  const Vector<T> origin = load_if(at < vectors, data.x, at);
  double sum[kSize] = {};
  double squares[kSize] = {};
  double minimum[kSize];
  double maximum[kSize];
#pragma unroll
  for (int i = 0; i < kSize; ++i) minimum[i] = maximum[i] = origin[i];

  const Index end = at < vectors ? end_of_block(grid, block, data.rows) : 0;
#pragma unroll 4
  for (Index row = block * grid.rows_per_block + team.index; row < end; row += team.count) {
    const Vector<T> x = load_if(true, data.x, row * vectors + at);
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      const double offset = static_cast<double>(x[i]) - origin[i];
      sum[i] += offset;
      squares[i] += offset * offset;
      minimum[i] = combine<double>(Combine::minimum, minimum[i], x[i]);
      maximum[i] = combine<double>(Combine::maximum, maximum[i], x[i]);
    }
  }
  sum_over_teams(team, sum);
  sum_over_teams(team, squares);
  combine_threads(Combine::minimum, minimum, team.lanes, kBlockThreads);
  combine_threads(Combine::maximum, maximum, team.lanes, kBlockThreads);
  if (team.index != 0 || at >= vectors) return;
  double* out = partials + 4 * block * data.pitch() + at * kSize;
#pragma unroll
  for (int i = 0; i < kSize; ++i) {
    out[i] = sum[i];
    out[data.pitch() + i] = squares[i];
    out[2 * data.pitch() + i] = minimum[i];
    out[3 * data.pitch() + i] = maximum[i];
  }
}

}  // namespace

template <class T>
void column_sums(const DeviceRows<T>& data, const RowGrid& grid, double* partials,
                 const Stream& stream) {
  launch<shared_bytes_for(4)>(column_sums_kernel<T>,
                              grid.blocks * divide_up(data.vectors(), grid.lanes), stream, data,
                              grid, partials);
}

template decltype(column_sums<float>) column_sums<float>;
template decltype(column_sums<double>) column_sums<double>;

}  // namespace fastlogit::gpu
