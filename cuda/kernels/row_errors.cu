// The first half of the cuBLAS path: Xw, the sigmoid, the error and the loss, fused, at any width.
#include "kernels/team.cuh"

namespace fastlogit::gpu {
namespace {

template <class T>
FASTLOGIT_KERNEL(3)
row_errors_kernel(DeviceRows<T> data, DeviceModels<T> models, Loss loss, RowGrid grid, T* errors,
                  T* centred, double* partials) {
  const Team team(grid.lanes);
  double sums[2] = {0, 0};
  const Index end = end_of_block(grid, blockIdx.x, data.rows);
  for (Index first = blockIdx.x * grid.rows_per_block; first < end; first += team.count) {
    const Index row = first + team.index;
    const T dot = team_dot(team, data, row, row < end, models.weights, models.shift, centred);
    if (row >= end || team.lane != 0) continue;
    const T margin = dot + models.intercepts[0];
    const T error = weight_of(data, row) * row_error(loss, margin, data.labels[row]);
    errors[row] = error;
    sums[0] += error;
    sums[1] += weight_of(data, row) * row_loss(loss, margin, data.labels[row]);
  }
  sum_over_teams(team, sums);
  if (threadIdx.x == 0) {
    partials[2 * Index{blockIdx.x}] = sums[0];
    partials[2 * Index{blockIdx.x} + 1] = sums[1];
  }
}

}  // namespace

template <class T>
void row_errors(const DeviceRows<T>& data, const DeviceModels<T>& models, Loss loss,
                const RowGrid& grid, T* errors, T* centred, double* partials,
                const Stream& stream) {
  launch<shared_bytes_for(2)>(row_errors_kernel<T>, grid.blocks, stream, data, models, loss, grid,
                              errors, centred, partials);
}

template decltype(row_errors<float>) row_errors<float>;
template decltype(row_errors<double>) row_errors<double>;

}  // namespace fastlogit::gpu
