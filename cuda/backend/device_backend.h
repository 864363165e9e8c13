// What the dense and the sparse back end share.
#pragma once

#include <memory>

#include "backend/statistics.h"

namespace fastlogit::gpu {

/// Margins leave the device this many at a time, so that they need little memory there.
inline constexpr Index kMarginsAtOnce = Index{1} << 20;

/// For models, margins and the rounding of allocations to 2 MiB pages.
inline Index small_arrays_bytes(Index features) {
  return (Index{32} << 20) + 16 * features * Index{sizeof(double)};
}

template <class T>
class DeviceBackend : public Backend {
 public:
  DeviceBackend(const MatrixView& shape, std::shared_ptr<Workspace> workspace)
      : Backend(shape), workspace_(std::move(workspace)) {}

  void epoch(const EpochRule& rule, std::span<const Index> order,
             std::span<double> coefficients) override {
    Workspace& work = enter();
    const Index size = std::ssize(order);
    const EpochArrays arrays{indices_.ensure(size), size,
                             work.results.ensure(std::ssize(coefficients)),
                             work.scratch.ensure(std::min(rule.batch_size, size) * rule.classes)};
    work.stream.upload(indices_.data(), order.data(), size);
    work.stream.upload(arrays.models, coefficients.data(), std::ssize(coefficients));
    stochastic_epoch(data_, lines_, rule, arrays, work.stream);
    work.fetch(arrays.models, coefficients);
  }

  LabelSummary summarise_labels(Index classes) override {
    if (classes == 1 && data_.weights == nullptr) {
      const ColumnSummary labels = label_summary(data_, enter());
      return {rows(), {static_cast<double>(rows()), 1, 1, 1}, labels.mean, labels.variance};
    }
    const std::vector<double> all = labels();
    const std::vector<double> weights = row_values(RowValues::weights);
    return label_summary_of({MatrixView::of<double>(nullptr, rows(), 1), all.data(),
                             weights.empty() ? nullptr : weights.data()},
                            classes, workspace_->options.threads);
  }

  std::vector<double> row_values(RowValues which) override {
    const T* values = which == RowValues::labels    ? data_.labels
                      : which == RowValues::weights ? data_.weights
                                                    : data_.folds;
    std::vector<double> all(values == nullptr ? 0 : rows());
    enter().fetch(values, all);
    return all;
  }

  std::vector<double> hessian(const CurvatureRequest& request, Precision products) override {
    return products == Precision::float64 ? hessian_of<T, double>(data_, lines_, request, enter())
                                          : hessian_of<T, T>(data_, lines_, request, enter());
  }

 protected:
  /// Each call selects the GPU, since the caller may be on any thread.
  Workspace& enter() {
    workspace_->gpu.select();
    return *workspace_;
  }

  /// Has `write(first, count, out)` queue runs of rows' margins, and fetches them.
  template <class Write>
  void fetch_margins(Index models, std::span<double> out, const Write& write) {
    const Index most = std::clamp<Index>(kMarginsAtOnce / models, 1, rows());
    double* margins = workspace_->results.ensure(most * models);
    for (Index first = 0; first < rows(); first += most) {
      const Index count = std::min(most, rows() - first);
      write(first, count, margins);
      workspace_->fetch(margins, out.subspan(first * models, count * models));
    }
  }

  std::shared_ptr<Workspace> workspace_;
  DeviceRows<T> data_;  // With no `x` if the rows are sparse.
  DeviceLines<T> lines_;
  DeviceArray<Index> indices_;
};

}  // namespace fastlogit::gpu
