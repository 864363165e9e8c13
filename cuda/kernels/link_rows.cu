// The parts of a pass for several models that lie around its two matrix products: from margins to
// errors and losses, and from a tile's results to the pass's float64 sums.
#include "kernels/team.cuh"

namespace fastlogit::gpu {
namespace {

template <class T>
FASTLOGIT_KERNEL(4)
centre_rows_kernel(DeviceRows<T> data, const T* shift, T* centred) {
  const Index at = Index{blockIdx.x} * kBlockThreads + threadIdx.x;
  if (at >= data.rows * data.vectors()) return;
  Vector<T> x = load_if(true, data.x, at);
  const Vector<T> offset = load_if(true, shift, at % data.vectors());
#pragma unroll
  for (int i = 0; i < kVectorSize<T>; ++i) x[i] -= offset[i];
  reinterpret_cast<Vector<T>*>(centred)[at] = x;
}

/// Softmax for the classes that a thread shares with its row's other threads. As in
/// margins_to_errors, the label's own term is kept apart so that nothing cancels.
template <class C>
__device__ C compute_softmax_residuals(const Team& team, Index classes, Index label, C weight,
                                       const C* intercepts, C* values, Index pitch) {
  const auto get_margin = [&](Index k) {
    return values[k * pitch] + (intercepts == nullptr ? C{0} : intercepts[k]);
  };
  C top[1] = {-INFINITY};
#pragma unroll 4
  for (Index k = team.index; k < classes; k += team.count)
    top[0] = combine(Combine::maximum, top[0], get_margin(k));
  combine_threads(Combine::maximum, top, team.lanes, kBlockThreads);

  C sums[2] = {0, 0};  // Σ exp(margin - top) over the other classes, and top - the label's margin.
#pragma unroll 4
  for (Index k = team.index; k < classes; k += team.count) {
    const C deficit = top[0] - get_margin(k);
    sums[0] += k == label ? C{0} : std::exp(-deficit);
    sums[1] += k == label ? deficit : C{0};
  }
  sum_over_teams(team, sums);
  const C own = std::exp(-sums[1]);
  const C factor = weight / (own + sums[0]);

  // The compiler cannot tell that the lines are distinct, so loads are batched ahead of the stores.
  constexpr int kBatchSize = 4;
  for (Index first = team.index; first < classes; first += kBatchSize * team.count) {
    C margins[kBatchSize];
#pragma unroll
    for (int i = 0; i < kBatchSize; ++i) {
      const Index k = first + i * team.count;
      margins[i] = k < classes ? get_margin(k) : C{0};
    }
#pragma unroll
    for (int i = 0; i < kBatchSize; ++i) {
      const Index k = first + i * team.count;
      if (k < classes)
        values[k * pitch] = factor * (k == label ? -sums[0] : std::exp(margins[i] - top[0]));
    }
  }
  return weight * (sums[1] + std::log1p(sums[0] + (own - 1)));
}

// A block takes `block_rows` rows of one group of models. A lane is a row, so that loads from each
// model's line are adjacent, and the teams divide the classes among them.
template <class T, class C>
FASTLOGIT_KERNEL(sizeof(C) == 4 ? 4 : 2)
link_rows_kernel(DeviceRows<T> data, PassRule rule, const C* intercepts, ModelLines<C> lines,
                 int block_rows) {
  const Team team(block_rows);
  const Index blocks_per_group = divide_up(data.rows, block_rows);
  const Index group = blockIdx.x / blocks_per_group;
  const Index row = blockIdx.x % blocks_per_group * block_rows + team.lane;
  const bool is_present = row < data.rows;
  const Index first_model = group * rule.classes;
  C* values = lines.values + first_model * lines.pitch + row;
  const C label = is_present ? data.labels[row] : 0;
  const C weight = is_present ? weight_of(data, row, rule.folds, group) : 0;
  if (intercepts != nullptr) intercepts += first_model;

  C loss = 0;
  if (rule.classes > 1) {
    loss = compute_softmax_residuals(team, is_present ? rule.classes : 0, static_cast<Index>(label),
                                     weight, intercepts, values, lines.pitch);
  } else if (is_present) {
    const C margin = *values + (intercepts == nullptr ? C{0} : *intercepts);
    *values = weight * row_error(rule.loss, margin, label);
    loss = weight * row_loss(rule.loss, margin, label);
  }
  if (is_present && team.index == 0) lines.losses[group * lines.pitch + row] = loss;
}

// A block adds every `stripes`-th run of one model's errors, and of its losses if it leads a group.
template <class C>
FASTLOGIT_KERNEL(4)
sum_lines_kernel(ModelLines<C> lines, Index rows, Index classes, Index stripes, double* partials) {
  const Index model = blockIdx.x / stripes;
  const C* losses = model % classes == 0 ? lines.losses + model / classes * lines.pitch : nullptr;
  double sums[2] = {0, 0};
#pragma unroll 4
  for (Index row = blockIdx.x % stripes * kBlockThreads + threadIdx.x; row < rows;
       row += stripes * kBlockThreads) {
    sums[0] += lines.values[model * lines.pitch + row];
    if (losses != nullptr) sums[1] += losses[row];
  }
  sum_over_teams(Team(1), sums);
  if (threadIdx.x == 0) {
    partials[2 * Index{blockIdx.x}] = sums[0];
    partials[2 * Index{blockIdx.x} + 1] = sums[1];
  }
}

FASTLOGIT_KERNEL(4)
add_sums_kernel(TileSums tile, Index models, Index stripes, double* sums) {
  const Index at = Index{blockIdx.x} * kBlockThreads + threadIdx.x;
  const Index model = at / PassSums::per_model(tile.features);
  const Index j = at % PassSums::per_model(tile.features);
  if (model >= models) return;
  double sum = tile.first ? 0 : sums[at];
  if (j >= tile.features) {
    for (Index s = 0; s < stripes; ++s)
      sum += tile.partials[2 * (model * stripes + s) + j - tile.features];
  } else if (tile.starts == nullptr) {
    sum += tile.gradients[model * tile.pitch + j];
  } else {
    for (Index s = tile.starts[j]; s < tile.starts[j + 1]; ++s)
      sum += tile.gradients[model * tile.pitch + s];
  }
  sums[at] = sum;
}

}  // namespace

template <class T>
void centre_rows(const DeviceRows<T>& data, const T* shift, T* centred, const Stream& stream) {
  launch<0>(centre_rows_kernel<T>, divide_up(data.rows * data.vectors(), kBlockThreads), stream,
            data, shift, centred);
}

template <class T, class C>
void link_rows(const DeviceRows<T>& data, const PassRule& rule, const C* intercepts,
               const ModelLines<C>& lines, const Stream& stream) {
  // A thread takes up to 16 classes, while a team still reads a whole 32-byte sector of each line.
  const int block_rows = std::max<int>(kBlockThreads / team_size(rule.classes, 16), 32 / sizeof(C));
  launch<shared_bytes_for(2)>(link_rows_kernel<T, C>,
                              divide_up(data.rows, block_rows) * (lines.models / rule.classes),
                              stream, data, rule, intercepts, lines, block_rows);
}

template <class C>
void add_tile_sums(const ModelLines<C>& lines, Index rows, Index classes, const TileSums& tile,
                   double* sums, const Stream& stream) {
  const Index stripes = std::min(divide_up(rows, 16 * kBlockThreads), kMostStripes);
  launch<shared_bytes_for(2)>(sum_lines_kernel<C>, lines.models * stripes, stream, lines, rows,
                              classes, stripes, tile.partials);
  launch<0>(add_sums_kernel,
            divide_up(lines.models * PassSums::per_model(tile.features), kBlockThreads), stream,
            tile, lines.models, stripes, sums);
}

template decltype(centre_rows<float>) centre_rows<float>;
template decltype(centre_rows<double>) centre_rows<double>;
template decltype(link_rows<float, float>) link_rows<float, float>;
template decltype(link_rows<float, double>) link_rows<float, double>;
template decltype(link_rows<double, double>) link_rows<double, double>;
template decltype(add_tile_sums<float>) add_tile_sums<float>;
template decltype(add_tile_sums<double>) add_tile_sums<double>;

}  // namespace fastlogit::gpu
