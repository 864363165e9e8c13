// The device holds a sparse matrix twice, by rows and by pieces of columns, so that both products
// gather and neither scatters. Summaries and samples are made on the host, which so must keep its
// matrix.
#include <numeric>

#include "backend/cuda_backend.h"
#include "backend/device_backend.h"
#include "backend/upload.h"
#include "core/buffer.h"
#include "core/finite.h"
#include "core/sparse_rows.h"

namespace fastlogit::gpu {
namespace {

template <class T>
struct ResidentLines {
  /// `starts` counts from 0. Waits for the stream.
  DeviceLines<T> fill(const T* host_values, const std::int32_t* host_indices,
                      std::span<const Index> host_starts, const Stream& stream) {
    const Index count = std::ssize(host_starts) - 1;
    const Index size = host_starts.back();
    stream.upload(starts.ensure(count + 1), host_starts.data(), count + 1);
    if (size > 0) {
      stream.upload(values.ensure(size), host_values, size);
      stream.upload(indices.ensure(size), host_indices, size);
    }
    stream.wait();
    return {values.data(), indices.data(), starts.data(), count, divide_up(size, count)};
  }

  DeviceArray<T> values;
  DeviceArray<std::int32_t> indices;
  DeviceArray<Index> starts;
};

template <class T>
class SparseBackend final : public DeviceBackend<T> {
  using DeviceBackend<T>::data_;
  using DeviceBackend<T>::lines_;

 public:
  SparseBackend(OwnedProblem owned, std::shared_ptr<Workspace> workspace)
      : DeviceBackend<T>(owned.problem.x, std::move(workspace)),
        host_(std::move(owned)),
        vectors_(once_it_fits()) {
    const MatrixView& x = host_.problem.x;
    Workspace& work = this->enter();
    const T* values = static_cast<const T*>(x.data) + x.row_starts[0];
    if (!std::all_of(values, values + x.elements(), [](T value) { return std::isfinite(value); }))
      require_finite(x, 0, x.rows);
    queue_upload(host_.problem, vectors_, work);
    data_ = vectors_.rows();
    data_.features = x.columns;
    std::vector<Index> starts(x.row_starts, x.row_starts + x.rows + 1);
    for (Index& start : starts) start -= x.row_starts[0];
    lines_ = by_row_.fill(values, x.indices + x.row_starts[0], starts, work.stream);
    if (data_.labels != nullptr) send_columns(work);
  }

  PassSums evaluate(const PassRequest& request) override {
    Workspace& work = this->enter();
    PassSums sums(data_.features, this->models_in(request.coefficients));
    const Index models = sums.models();
    const Index rows = data_.rows;
    const Index groups = models / request.classes;
    double* memory = work.scratch.ensure((models + groups) * rows +
                                         models * (columns_.count + 2 * kMostStripes));
    const ModelLines<double> lines{memory, memory + models * rows, rows, models};
    double* pieces = lines.losses + groups * rows;
    double* device_sums = work.results.ensure(std::ssize(sums.values));
    line_products(lines_, send(request.coefficients), {lines.values, 1, rows}, work.stream);
    link_rows<T, double>(data_, request.rule(), nullptr, lines, work.stream);
    line_products(columns_, {lines.values, rows, models}, {pieces, 1, columns_.count}, work.stream);
    add_tile_sums(lines, rows, request.classes,
                  {pieces, columns_.count, data_.features, pieces + models * columns_.count, true,
                   first_pieces_.data()},
                  device_sums, work.stream);
    work.fetch(device_sums, sums.values);
    return sums;
  }

  void margins(std::span<const double> coefficients, std::span<double> out) override {
    Workspace& work = this->enter();
    const DenseVectors models = send(coefficients);
    this->fetch_margins(models.count, out, [&](Index first, Index count, double* margins) {
      line_products(lines_.slice(first, count), models, {margins, models.count, 1}, work.stream);
    });
  }

  std::vector<ColumnSummary> summarise_columns() override {
    return summarise_sparse_columns(host_.problem.x, this->workspace_->options.threads);
  }

  std::unique_ptr<Backend> sample(const CurvatureRequest& request,
                                  const SampleDraw& draw) override {
    const int threads = this->enter().options.threads;
    auto rows =
        copy_sample(host_.problem, draw,
                    score_sparse_rows(host_.problem, request, draw, threads).span(), threads);
    return rows ? std::make_unique<SparseBackend>(std::move(*rows), this->workspace_) : nullptr;
  }

 private:
  [[nodiscard]] Resident<T> once_it_fits() {
    const MatrixView& x = host_.problem.x;
    if (x.rows > INT32_MAX)
      throw MachineError("a sparse matrix on a GPU has at most 2^31 - 1 rows");
    DataShape shape = DataShape::of(host_.problem);
    shape.features = 0;
    this->enter().gpu.require_memory(sparse_bytes_needed(host_.problem) +
                                     small_arrays_bytes(x.columns));
    return Resident<T>(shape);
  }

  DenseVectors send(std::span<const double> coefficients) {
    this->workspace_->stream.upload(models_.ensure(std::ssize(coefficients)), coefficients.data(),
                                    std::ssize(coefficients));
    return {models_.data(), data_.features + 1, this->models_in(coefficients), true};
  }

  /// A counting sort by column. A long column is cut into pieces, so that no team has too much.
  void send_columns(Workspace& work) {
    const MatrixView& x = host_.problem.x;
    const Index longest = work.options.tuning.tile_rows.value_or(kLongestPiece);
    std::vector<Index> next(x.columns + 1);
    for (Index at = x.row_starts[0]; at < x.row_starts[x.rows]; ++at) ++next[x.indices[at] + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    std::vector<Index> starts;
    std::vector<Index> first_pieces = {0};
    for (Index j = 0; j < x.columns; ++j) {
      starts.push_back(next[j]);
      while (starts.back() + longest < next[j + 1]) starts.push_back(starts.back() + longest);
      first_pieces.push_back(std::ssize(starts));
    }
    starts.push_back(x.elements());
    const Buffer<T> values(x.elements());
    const Buffer<std::int32_t> rows(x.elements());
    for (Index i = 0; i < x.rows; ++i) {
      for (Index at = x.row_starts[i]; at < x.row_starts[i + 1]; ++at) {
        const Index to = next[x.indices[at]]++;
        values[to] = static_cast<const T*>(x.data)[at];
        rows[to] = static_cast<std::int32_t>(i);
      }
    }
    work.stream.upload(first_pieces_.ensure(x.columns + 1), first_pieces.data(), x.columns + 1);
    columns_ = by_column_.fill(values.data(), rows.data(), starts, work.stream);
  }

  OwnedProblem host_;
  Resident<T> vectors_;
  ResidentLines<T> by_row_;
  ResidentLines<T> by_column_;
  DeviceLines<T> columns_;
  DeviceArray<Index> first_pieces_;
  DeviceArray<double> models_;
};

}  // namespace

// Two copies of the matrix, the rows' starts, three vectors, and a model's margins and losses.
Index sparse_bytes_needed(const Problem& problem) {
  const Index element = bytes_of(problem.x.precision);
  return 2 * problem.x.elements() * (element + Index{sizeof(std::int32_t)}) +
         3 * problem.x.rows * (element + Index{sizeof(double)});
}

std::unique_ptr<Backend> open_sparse(const Problem& problem, const CudaOptions& options) {
  return with_type(problem.x.precision, [&](auto zero) -> std::unique_ptr<Backend> {
    return std::make_unique<SparseBackend<decltype(zero)>>(OwnedProblem{problem},
                                                           Workspace::acquire(options));
  });
}

}  // namespace fastlogit::gpu
