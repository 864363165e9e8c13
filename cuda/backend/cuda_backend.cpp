#include "backend/cuda_backend.h"

#include <algorithm>

#include "backend/device_backend.h"
#include "backend/paths.h"
#include "backend/upload.h"

namespace fastlogit::gpu {
namespace {

template <class T>
class CudaBackend final : public DeviceBackend<T> {
  using Base = DeviceBackend<T>;
  using Base::data_;
  using Base::enter;
  using Base::features;
  using Base::indices_;
  using Base::rows;
  using Base::workspace_;

 public:
  /// The data is uninitialised until the caller fills `resident()`.
  CudaBackend(const DataShape& shape, std::shared_ptr<Workspace> workspace)
      : Base(MatrixView::of<T>(nullptr, shape.rows, shape.features), std::move(workspace)),
        path_(choose_path<T>(shape, *workspace_)),
        resident_(once_it_fits(shape)) {
    data_ = resident_.rows();
    this->lines_ = {.values = data_.x,
                    .count = data_.rows,
                    .usual_length = data_.features,
                    .pitch = data_.pitch()};
  }

  [[nodiscard]] const Resident<T>& resident() const { return resident_; }

  bool reload(const Problem& problem, Index first_row) override {
    queue_upload(problem, resident_, enter(), first_row);
    return true;
  }

  PassSums evaluate(const PassRequest& request) override {
    Workspace& work = enter();
    PassSums sums(features(), this->models_in(request.coefficients));
    double* device_sums = work.results.ensure(std::ssize(sums.values));
    const auto models =
        work.models<T>().send(data_, work.stream, request.coefficients, request.shift);
    queue_pass(*path_, data_, models, request.rule(), work, device_sums);
    work.fetch(device_sums, sums.values);
    return sums;
  }

  void margins(std::span<const double> coefficients, std::span<double> out) override {
    Workspace& work = enter();
    const auto models = work.models<double>().send(data_, work.stream, coefficients);
    this->fetch_margins(models.count, out, [&](Index first, Index count, double* margins) {
      row_margins(data_.slice(first, count), models, work.grid_over(count, data_.vectors()),
                  margins, work.stream);
    });
  }

  std::vector<ColumnSummary> summarise_columns() override {
    return column_summaries(data_, enter());
  }

  std::unique_ptr<Backend> sample(const CurvatureRequest& request,
                                  const SampleDraw& draw) override {
    Workspace& work = enter();
    const Index windows = draw.windows(rows());
    auto* scores = reinterpret_cast<float*>(work.scratch.ensure(divide_up(windows, 2)));
    const bool read_rows = request.scores_need_rows();
    row_scores(data_,
               work.models<double>().send(data_, work.stream, request.coefficients, request.shift,
                                          request.scale),
               request.loss, read_rows, draw,
               work.grid_over(windows, read_rows ? data_.vectors() : 1), scores, work.stream);
    const Selection selection =
        select_windows(draw, scores, windows, indices_.ensure(windows), work.stream);
    if (selection.count == 0) return nullptr;
    auto drawn = std::make_unique<CudaBackend>(DataShape{selection.count, features(), true, true},
                                               workspace_);
    const Resident<T>& to = drawn->resident();
    gather_rows(data_, selection, to.x.data(), to.labels.data(), to.weights.data(), work.stream);
    return drawn;
  }

 private:
  [[nodiscard]] Resident<T> once_it_fits(const DataShape& shape) const {
    workspace_->gpu.require_memory(Resident<T>::bytes_of(shape) + path_->scratch_bytes() +
                                   small_arrays_bytes(shape.features));
    return Resident<T>(shape);
  }

  std::unique_ptr<Path<T>> path_;
  Resident<T> resident_;
};

/// Makes a back end, and has `fill(resident, workspace)` give it its data.
template <class Fill>
std::unique_ptr<Backend> open_filled(const DataShape& shape, Precision precision,
                                     const CudaOptions& options, const Fill& fill) {
  const auto workspace = Workspace::acquire(options);
  return with_type(precision, [&](auto zero) -> std::unique_ptr<Backend> {
    auto backend = std::make_unique<CudaBackend<decltype(zero)>>(shape, workspace);
    fill(backend->resident(), *workspace);
    return backend;
  });
}

}  // namespace

std::unique_ptr<Backend> open_uploaded(const Problem& problem, const CudaOptions& options) {
  return open_filled(DataShape::of(problem), problem.x.precision, options,
                     [&]<class T>(const Resident<T>& resident, Workspace& work) {
                       queue_upload(problem, resident, work);
                       work.stream.wait();
                     });
}

Index dense_bytes_needed(const Problem& problem) {
  return with_type(problem.x.precision, [&]<class T>(T /*zero*/) {
    return Resident<T>::bytes_of(DataShape::of(problem));
  });
}

void download(const MatrixView& x, void* host) {
  Gpu::get(x.gpu.value()).select();
  wait_for_owner();
  const Stream stream;
  with_type(x.precision, [&]<class T>(T /*zero*/) {
    const Index most = std::clamp<Index>(kStagingBytes / (x.columns * Index{sizeof(T)}), 1, x.rows);
    const DeviceArray<T> packed(most * x.columns);
    for (Index first = 0; first < x.rows; first += most) {
      const MatrixView part = x.slice(first, std::min(most, x.rows - first));
      pack_rows(part, x.columns, packed.data(), stream);
      stream.download(static_cast<T*>(host) + first * x.columns, packed.data(), part.elements());
    }
    stream.wait();
  });
}

std::unique_ptr<Backend> open_generated(const SyntheticRows& rows, const CudaOptions& options) {
  const DataShape shape{rows.count, rows.recipe.numeric + rows.recipe.levels};
  return open_filled(shape, rows.precision, options, [&](const auto& resident, Workspace& work) {
    fill_generated(resident, rows.recipe, rows.first, work.stream);
  });
}

}  // namespace fastlogit::gpu
