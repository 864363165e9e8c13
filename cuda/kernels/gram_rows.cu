// The two ends of the Hessian, around cuBLAS: the rows whose Gram matrix it is, and the float64 sum
// of the tiles' products.
#include "kernels/team.cuh"

namespace fastlogit::gpu {
namespace {

template <class T, class C>
FASTLOGIT_KERNEL(2)
gram_rows_kernel(DeviceRows<T> data, DeviceModels<double> model, Loss loss,
                 const double* curvatures, RowGrid grid, C* out, Index out_pitch) {
  const Team team(grid.lanes);
  const Index end = end_of_block(grid, blockIdx.x, data.rows);
  for (Index first = blockIdx.x * grid.rows_per_block; first < end; first += team.count) {
    const Index row = first + team.index;
    const double dot = team_dot(team, data, row, row < end, model.weights, model.shift);
    if (row >= end) continue;
    const double factor =
        std::sqrt(weight_of(data, row) *
                  (curvatures ? curvatures[row] : row_curvature(loss, dot + model.intercepts[0])));
    for (Index j = team.lane; j <= data.features; j += team.lanes) {
      const double value = j == data.features
                               ? 1
                               : (data.x[row * data.pitch() + j] - model.shift[j]) * model.scale[j];
      out[row * out_pitch + j] = static_cast<C>(factor * value);
    }
  }
}

template <class C>
FASTLOGIT_KERNEL(4)
add_lower_kernel(const C* square, Index side, bool first, double* sums) {
  const Index at = Index{blockIdx.x} * kBlockThreads + threadIdx.x;
  if (at < side * side)
    sums[at] = (first ? 0 : sums[at]) + (at % side <= at / side ? square[at] : 0);
}

}  // namespace

template <class T, class C>
void gram_rows(const DeviceRows<T>& data, const DeviceModels<double>& model, Loss loss,
               const double* curvatures, const RowGrid& grid, C* out, Index out_pitch,
               const Stream& stream) {
  launch<shared_bytes_for(1)>(gram_rows_kernel<T, C>, grid.blocks, stream, data, model, loss,
                              curvatures, grid, out, out_pitch);
}

template <class C>
void add_lower(const C* square, Index side, bool first, double* sums, const Stream& stream) {
  launch<0>(add_lower_kernel<C>, divide_up(side * side, kBlockThreads), stream, square, side, first,
            sums);
}

template decltype(gram_rows<float, float>) gram_rows<float, float>;
template decltype(gram_rows<float, double>) gram_rows<float, double>;
template decltype(gram_rows<double, double>) gram_rows<double, double>;
template decltype(add_lower<float>) add_lower<float>;
template decltype(add_lower<double>) add_lower<double>;

}  // namespace fastlogit::gpu
