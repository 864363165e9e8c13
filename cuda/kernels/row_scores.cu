// The score of each window's row, in float64.
#include "kernels/team.cuh"

namespace fastlogit::gpu {
namespace {

template <class T>
FASTLOGIT_KERNEL(2)
row_scores_kernel(DeviceRows<T> data, DeviceModels<double> model, Loss loss, bool read_rows,
                  SampleDraw draw, RowGrid grid, float* scores) {
  constexpr int kSize = kVectorSize<T>;
  const Team team(grid.lanes);
  const Index end = end_of_block(grid, blockIdx.x, draw.windows(data.rows));
  for (Index first = blockIdx.x * grid.rows_per_block; first < end; first += team.count) {
    const Index window = first + team.index;
    const Index row = draw.row_in(window);
    const bool present = window < end && row < data.rows;
    double sums[2] = {0, 0};  // The margin, and the squared norm.
    for (Index v = team.lane; present && read_rows && v < data.vectors(); v += team.lanes) {
      const Vector<T> x = load_if(true, data.x, row * data.vectors() + v);
#pragma unroll
      for (int i = 0; i < kSize; ++i) {
        const Index j = v * kSize + i;
        const double centred = x[i] - model.shift[j];
        sums[0] += centred * model.weights[j];
        sums[1] += centred * model.scale[j] * centred * model.scale[j];
      }
    }
    sum_over_lanes(team, sums);
    if (window >= end || team.lane != 0) continue;
    scores[window] = !present
                         ? 0.0F
                         : static_cast<float>(weight_of(data, row) * (1 + sums[1]) *
                                              row_importance(loss, sums[0] + model.intercepts[0],
                                                             data.labels[row]));
  }
}

}  // namespace

template <class T>
void row_scores(const DeviceRows<T>& data, const DeviceModels<double>& model, Loss loss,
                bool read_rows, const SampleDraw& draw, const RowGrid& grid, float* scores,
                const Stream& stream) {
  launch<shared_bytes_for(2)>(row_scores_kernel<T>, grid.blocks, stream, data, model, loss,
                              read_rows, draw, grid, scores);
}

template decltype(row_scores<float>) row_scores<float>;
template decltype(row_scores<double>) row_scores<double>;

}  // namespace fastlogit::gpu
