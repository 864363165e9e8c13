#include "backend/statistics.h"

#include <utility>

namespace fastlogit::gpu {

template <class T>
std::vector<ColumnSummary> column_summaries(const DeviceRows<T>& data, Workspace& work) {
  const Index pitch = data.pitch();
  const int lanes = std::min(team_size(data.vectors(), 1), kWarpThreads);
  // The sums are float64, so one wave of blocks may take all the rows.
  const auto share =
      static_cast<int>(divide_up(work.gpu.multiprocessors, divide_up(data.vectors(), lanes)));
  const RowGrid grid = RowGrid::over(data.rows, lanes, share, 1, data.rows);
  double* partials = work.scratch.ensure(grid.blocks * 4 * pitch);
  double* totals = work.results.ensure(5 * pitch);
  column_sums(data, grid, partials, work.stream);
  Index at = 0;
  for (const Combine how : {Combine::sum, Combine::sum, Combine::minimum, Combine::maximum}) {
    combine_rows(how, partials + at, grid.blocks, pitch, 4 * pitch, totals + at, work.stream);
    at += pitch;
  }
  combine_rows(Combine::sum, data.x, 1, pitch, pitch, totals + at, work.stream);  // The origin.
  std::vector<double> all(5 * pitch);
  work.fetch(totals, all);

  std::vector<ColumnSummary> columns(data.features);
  for (Index j = 0; j < data.features; ++j) {
    columns[j] = ColumnSummary::from_sums(data.rows, all[4 * pitch + j], all[j], all[pitch + j],
                                          all[2 * pitch + j], all[3 * pitch + j]);
  }
  return columns;
}

// The labels are summed as a matrix one vector wide, and those left over join on the host.
template <class T>
ColumnSummary label_summary(const DeviceRows<T>& data, Workspace& work) {
  const DeviceRows<T> folded{
      .x = data.labels, .rows = data.rows / kVectorSize<T>, .features = kVectorSize<T>};
  std::vector<double> rest(data.rows % kVectorSize<T>);
  work.fetch(data.labels + folded.rows * folded.features, rest);
  std::vector<ColumnSummary> parts;
  if (folded.rows > 0) parts = column_summaries(folded, work);
  ColumnSummary all;
  Index count = 0;
  for (const ColumnSummary& part : parts)
    all.merge(std::exchange(count, count + folded.rows), part, folded.rows);
  for (const double label : rest) all.merge(count++, {label, 0, label, label}, 1);
  return all;
}

template <class T, class C>
std::vector<double> hessian_of(const DeviceRows<T>& data, const DeviceLines<T>& lines,
                               const CurvatureRequest& request, Workspace& work) {
  const Index side = data.features + 1;
  const Index pitch = round_up(side, kVectorSize<C>);
  const Index most = std::min(data.rows, work.options.tuning.tile_rows.value_or(kGramTileRows));
  const Index size = most * pitch + side * side;
  C* tile =
      reinterpret_cast<C*>(work.scratch.ensure(divide_up(size * Index{sizeof(C)}, sizeof(double))));
  C* product = tile + most * pitch;
  double* sums = work.results.ensure(side * side);
  const auto model = work.models<double>().send(data, work.stream, request.coefficients,
                                                request.shift, request.scale);
  const DeviceArray<T> spread(data.x == nullptr ? most * data.pitch() : 0);
  double* curvatures = request.curvatures.empty() ? nullptr : work.curvatures.ensure(data.rows);
  if (curvatures != nullptr) work.stream.upload(curvatures, request.curvatures.data(), data.rows);
  for (Index first = 0; first < data.rows; first += most) {
    const Index rows = std::min(most, data.rows - first);
    DeviceRows<T> part = data.slice(first, rows);
    if (data.x == nullptr) {
      spread_lines(lines.slice(first, rows), data.pitch(), spread.data(), work.stream);
      part.x = spread.data();
    }
    gram_rows(part, model, request.loss, curvatures ? curvatures + first : nullptr,
              work.grid_over(rows, data.vectors()), tile, pitch, work.stream);
    work.blas().gram(tile, rows, side, pitch, product);
    add_lower(product, side, first == 0, sums, work.stream);
  }
  std::vector<double> hessian(side * side);
  work.fetch(sums, hessian);
  return hessian;
}

template decltype(column_summaries<float>) column_summaries<float>;
template decltype(column_summaries<double>) column_summaries<double>;
template decltype(label_summary<float>) label_summary<float>;
template decltype(label_summary<double>) label_summary<double>;
template decltype(hessian_of<float, float>) hessian_of<float, float>;
template decltype(hessian_of<float, double>) hessian_of<float, double>;
template decltype(hessian_of<double, double>) hessian_of<double, double>;

}  // namespace fastlogit::gpu
