// Margins in float64, for prediction.
#include "kernels/team.cuh"

namespace fastlogit::gpu {
namespace {

template <class T>
FASTLOGIT_KERNEL(3)
row_margins_kernel(DeviceRows<T> data, DeviceModels<double> models, RowGrid grid, double* margins) {
  const Team team(grid.lanes);
  const Index end = end_of_block(grid, blockIdx.x, data.rows);
  for (Index first = blockIdx.x * grid.rows_per_block; first < end; first += team.count) {
    const Index row = first + team.index;
    for (Index k = 0; k < models.count; ++k) {
      const double dot = team_dot(team, data, row, row < end, models.weights + k * data.pitch());
      if (row < end && team.lane == 0) margins[row * models.count + k] = dot + models.intercepts[k];
    }
  }
}

}  // namespace

template <class T>
void row_margins(const DeviceRows<T>& data, const DeviceModels<double>& models, const RowGrid& grid,
                 double* margins, const Stream& stream) {
  launch<shared_bytes_for(1)>(row_margins_kernel<T>, grid.blocks, stream, data, models, grid,
                              margins);
}

template decltype(row_margins<float>) row_margins<float>;
template decltype(row_margins<double>) row_margins<double>;

}  // namespace fastlogit::gpu
