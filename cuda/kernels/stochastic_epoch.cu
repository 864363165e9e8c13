// An epoch of stochastic steps, in float64, on dense or sparse rows. Teams find the margins of a
// batch's rows, and then the threads move the weights by each row in turn. The weights are `scale`
// times those stored, so the penalty costs a sparse step nothing.
#include "kernels/team.cuh"

namespace fastlogit::gpu {
namespace {

__device__ void rescale(const EpochArrays& arrays, Index classes, Index features, double scale) {
  for (Index at = threadIdx.x; at < classes * (features + 1); at += kBlockThreads) {
    if (at % (features + 1) < features) arrays.models[at] *= scale;
  }
  __syncthreads();  // The weights are written before another thread moves them.
}

template <class T>
__device__ void write_errors(const Team& team, const DeviceRows<T>& data,
                             const DeviceLines<T>& lines, const EpochRule& rule,
                             const EpochArrays& arrays, const Index* rows, Index size,
                             double scale) {
  const Index count = size * rule.classes;
  for (Index first = 0; first < count; first += team.count) {
    const Index at = first + team.index;
    const double* model = arrays.models + at % rule.classes * (data.features + 1);
    const double dot =
        line_dot(team, lines, at < count ? rows[at / rule.classes] : 0, at < count, model);
    if (at < count && team.lane == 0) arrays.errors[at] = scale * dot + model[data.features];
  }
  __syncthreads();  // The margins are written, and no thread still reads the model.
  for (Index i = threadIdx.x; i < size; i += kBlockThreads) {
    margins_to_errors<double>(rule.loss, rule.classes, data.labels[rows[i]],
                              weight_of(data, rows[i]), arrays.errors + i * rule.classes, 1);
  }
  __syncthreads();  // The errors are written.
}

template <class T>
FASTLOGIT_KERNEL(1)
stochastic_epoch_kernel(DeviceRows<T> data, DeviceLines<T> lines, EpochRule rule,
                        EpochArrays arrays, int lanes) {
  const Team team(lanes);
  double scale = 1;
  for (Index start = 0, batch = 0; start < arrays.order_size; start += rule.batch_size, ++batch) {
    const Index left = arrays.order_size - start;
    const Index size = left < rule.batch_size ? left : rule.batch_size;
    const Index* rows = arrays.order + start;
    write_errors(team, data, lines, rule, arrays, rows, size, scale);
    const double step = rule.schedule.at(rule.epoch, batch);
    scale *= 1 - step * rule.l2;
    if (std::fabs(scale) < EpochRule::kLeastScale) {
      rescale(arrays, rule.classes, data.features, scale);
      scale = 1;
    }
    for (Index i = 0; i < size; ++i) {
      const Index first = lines.start_of(rows[i]);
      const Index length = lines.length_of(rows[i]);
      for (Index at = threadIdx.x; at < rule.classes * (length + 1); at += kBlockThreads) {
        const Index k = at / (length + 1);
        const Index element = at % (length + 1);
        const double move = step / static_cast<double>(size) * arrays.errors[i * rule.classes + k];
        double* model = arrays.models + k * (data.features + 1);
        if (element < length) {
          model[lines.column_of(first, element)] -= move / scale * lines.values[first + element];
        } else if (rule.fit_intercept) {
          model[data.features] -= move;
        }
      }
      // A dense column always has the same thread, but a sparse one may have another in the next
      // row.
      if (lines.starts != nullptr || i + 1 == size) __syncthreads();
    }
  }
  rescale(arrays, rule.classes, data.features, scale);
}

}  // namespace

template <class T>
void stochastic_epoch(const DeviceRows<T>& data, const DeviceLines<T>& lines, const EpochRule& rule,
                      const EpochArrays& arrays, const Stream& stream) {
  launch<shared_bytes_for(1)>(stochastic_epoch_kernel<T>, 1, stream, data, lines, rule, arrays,
                              team_size(std::max<Index>(lines.usual_length, 1)));
}

template decltype(stochastic_epoch<float>) stochastic_epoch<float>;
template decltype(stochastic_epoch<double>) stochastic_epoch<double>;

}  // namespace fastlogit::gpu
