#include "cpu/cpu_backend.h"

#include <algorithm>
#include <fstream>

#include "core/arithmetic.h"
#include "core/buffer.h"
#include "core/sparse_rows.h"
#include "core/threads.h"
#include "cpu/chunks.h"
#include "cpu/kernels.h"

namespace fastlogit {
namespace {

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Problem& problem, int threads)
      : Backend(problem.x), problem_(problem), threads_(threads) {}

  PassSums evaluate(const PassRequest& request) override {
    PassSums sums(features(), models_in(request.coefficients));
    if (is_sparse()) {
      cpu::sparse_pass(problem_, request, threads_, partials_, sums);
      return sums;
    }
    const auto add =
        sums.models() == 1 && request.folds == FoldRows::all ? cpu::add_pass : cpu::add_models_pass;
    const Index width = std::ssize(sums.values);
    const Index chunks = for_each_chunk(width, [&](cpu::RowRange rows, double* partial) {
      std::fill_n(partial, width, 0.0);
      add(problem_, request, rows, partial);
    });
    for (Index chunk = 0; chunk < chunks; ++chunk) {
      const double* partial = partial_of(chunk, width);
      for (Index j = 0; j < width; ++j) sums.values[j] += partial[j];
    }
    return sums;
  }

  void margins(std::span<const double> coefficients, std::span<double> out) override {
    if (is_sparse())
      return cpu::write_sparse_margins(problem_.x, coefficients, threads_, out.data());
    const cpu::Chunks chunks(problem_.x);
    parallel_for(chunks.count(), threads_, [&](Index chunk, int /*worker*/) {
      cpu::write_margins(problem_.x, coefficients, chunks[chunk], out.data());
    });
  }

  void epoch(const EpochRule& rule, std::span<const Index> order,
             std::span<double> coefficients) override {
    (is_sparse() || rule.classes > 1 ? cpu::run_any_epoch : cpu::run_epoch)(problem_, rule, order,
                                                                            coefficients);
  }

  std::vector<ColumnSummary> summarise_columns() override {
    if (is_sparse()) return summarise_sparse_columns(problem_.x, threads_);
    if (problem_.x.layout == Layout::column_major && features() >= 16)
      return summarise_each_column();
    const Index width = cpu::ColumnSums::kArrays * features();
    const Index chunks = for_each_chunk(width, [&](cpu::RowRange rows, double* partial) {
      cpu::write_column_sums(problem_.x, rows, {partial, features()});
    });
    const cpu::ColumnSums all(partial_of(0, width), features());
    for (Index chunk = 1; chunk < chunks; ++chunk) {
      const cpu::ColumnSums part(partial_of(chunk, width), features());
      for (Index j = 0; j < features(); ++j) {
        all.sum[j] += part.sum[j];
        all.sum_of_squares[j] += part.sum_of_squares[j];
        all.minimum[j] = std::min(all.minimum[j], part.minimum[j]);
        all.maximum[j] = std::max(all.maximum[j], part.maximum[j]);
      }
    }
    std::vector<ColumnSummary> columns(features());
    for (Index j = 0; j < features(); ++j) columns[j] = all.summary(problem_.x, j);
    return columns;
  }

  LabelSummary summarise_labels(Index classes) override {
    return label_summary_of(problem_, classes, threads_);
  }

  std::vector<double> row_values(RowValues which) override {
    return row_values_of(problem_, which);
  }

  std::vector<double> hessian(const CurvatureRequest& request, Precision products) override {
    return cpu::form_hessian(problem_, request, products, threads_);
  }

  std::unique_ptr<Backend> sample(const CurvatureRequest& request,
                                  const SampleDraw& draw) override {
    const auto rows =
        copy_sample(problem_, draw, score_rows(problem_, request, draw, threads_).span(), threads_);
    if (!rows) return nullptr;
    auto drawn = open_cpu_backend(rows->problem, threads_);
    drawn->own(rows->memory);
    return drawn;
  }

 private:
  /// A whole column is one long read, where a chunk's share of it would be a short one.
  [[nodiscard]] std::vector<ColumnSummary> summarise_each_column() const {
    std::vector<ColumnSummary> columns(features());
    parallel_for_rows(
        features(), divide_up(1 << 15, rows()), threads_, [&](Index first, Index count) {
          MatrixView x = problem_.x;
          x.data = static_cast<const char*>(x.data) + x.offset(0, first) * bytes_of(x.precision);
          x.columns = count;
          std::vector<double> memory(cpu::ColumnSums::kArrays * count);
          const cpu::ColumnSums sums(memory.data(), count);
          cpu::write_column_sums(x, {0, rows()}, sums);
          for (Index j = 0; j < count; ++j) columns[first + j] = sums.summary(x, j);
        });
    return columns;
  }

  // Whole cache lines apart, so that two threads never write to one.
  static Index pitch_of(Index width) { return round_up(width, kCacheLine / sizeof(double)); }
  double* partial_of(Index chunk, Index width) { return &partials_[chunk * pitch_of(width)]; }

  /// Calls `body(rows, partial)` for each chunk, with `width` doubles of its own to write. Returns
  /// the number of chunks.
  template <class Body>
  Index for_each_chunk(Index width, const Body& body) {
    const cpu::Chunks chunks(problem_.x, width);
    partials_.ensure(chunks.count() * pitch_of(width));
    parallel_for(chunks.count(), threads_, [&](Index chunk, int /*worker*/) {
      body(chunks[chunk], partial_of(chunk, width));
    });
    return chunks.count();
  }

  Problem problem_;

  int threads_;
  Buffer<double> partials_;
};

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const auto colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

}  // namespace

std::unique_ptr<Backend> open_cpu_backend(const Problem& problem, int threads) {
  return std::make_unique<CpuBackend>(problem, threads);
}

Buffer<float> score_rows(const Problem& problem, const CurvatureRequest& request,
                         const SampleDraw& draw, int threads) {
  if (problem.x.is_sparse()) return score_sparse_rows(problem, request, draw, threads);
  Buffer<float> scores(draw.windows(problem.x.rows));
  parallel_for_rows(scores.size(), 1 << 12, threads, [&](Index first, Index count) {
    cpu::write_scores(problem, request, draw, {first, count}, scores.data());
  });
  return scores;
}

std::string describe_cpu() {
  static const std::string name = processor_name();
  return name + ", " + cpu::instruction_set();
}

}  // namespace fastlogit
