#include "core/sparse_rows.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/buffer.h"
#include "core/threads.h"
#include "fastlogit/error.h"

namespace fastlogit {
namespace {

/// Of a column's stored values, less its value in the first row.
template <class T>
struct StoredSums {
  double sum = 0;
  double squares = 0;
  Index count = 0;
  T origin = 0;
  T minimum = std::numeric_limits<T>::infinity();
  T maximum = -std::numeric_limits<T>::infinity();
};

template <class T>
std::vector<ColumnSummary> summarise(const MatrixView& x, int threads) {
  const T* values = static_cast<const T*>(x.data);
  const std::vector<Index> ends = split_sparse_rows(x, sizeof(StoredSums<T>), threads);
  const Index parts = std::ssize(ends) - 1;
  const Buffer<StoredSums<T>> sums(parts * x.columns);
  parallel_for(parts, threads, [&](Index part, int /*worker*/) {
    constexpr Index kAhead = 48;
    StoredSums<T>* own = &sums[part * x.columns];
    std::uninitialized_fill_n(own, x.columns, StoredSums<T>());
    for (Index at = x.row_starts[0]; at < x.row_starts[1]; ++at)
      own[x.indices[at]].origin = values[at];
    const Index end = x.row_starts[ends[part + 1]];
    for (Index at = x.row_starts[ends[part]]; at < end; ++at) {
      __builtin_prefetch(&own[x.indices[std::min(at + kAhead, end - 1)]]);
      StoredSums<T>& column = own[x.indices[at]];
      const double offset = static_cast<double>(values[at]) - column.origin;
      column.sum += offset;
      column.squares += offset * offset;
      ++column.count;
      column.minimum = std::min(column.minimum, values[at]);
      column.maximum = std::max(column.maximum, values[at]);
    }
  });
  std::vector<ColumnSummary> columns(x.columns);
  parallel_for_rows(x.columns, 1 << 14, threads, [&](Index first, Index count) {
    for (Index j = first; j < first + count; ++j) {
      StoredSums<T> all = sums[j];
      for (Index part = 1; part < parts; ++part) {
        const StoredSums<T>& more = sums[part * x.columns + j];
        all = {all.sum + more.sum,
               all.squares + more.squares,
               all.count + more.count,
               all.origin,
               std::min(all.minimum, more.minimum),
               std::max(all.maximum, more.maximum)};
      }
      const auto zeros = static_cast<double>(x.rows - all.count);
      columns[j] = ColumnSummary::from_sums(x.rows, all.origin, all.sum - zeros * all.origin,
                                            all.squares + zeros * all.origin * all.origin,
                                            zeros > 0 ? std::min<T>(all.minimum, 0) : all.minimum,
                                            zeros > 0 ? std::max<T>(all.maximum, 0) : all.maximum);
    }
  });
  return columns;
}

}  // namespace

void require_sorted_rows(const MatrixView& x) {
  if (x.row_starts == nullptr || x.row_starts[0] < 0 ||
      !std::is_sorted(x.row_starts, x.row_starts + x.rows + 1) ||
      (x.elements() > 0 && (x.data == nullptr || x.indices == nullptr))) {
    throw InputError("a sparse matrix needs values, indices, and row starts that never fall");
  }
  parallel_for_rows(x.rows, 1 << 14, default_threads(), [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      const std::span row(x.indices + x.row_starts[i], x.indices + x.row_starts[i + 1]);
      if (row.empty()) continue;
      int falls = 0;
      for (std::size_t k = 1; k < row.size(); ++k) falls |= static_cast<int>(row[k] <= row[k - 1]);
      if (falls == 0 && row.front() >= 0 && row.back() < x.columns) continue;
      throw InputError("row " + std::to_string(i + 1) +
                       ": a sparse row's indices must rise, from 0 to at most " +
                       std::to_string(x.columns - 1));
    }
  });
}

std::vector<Index> split_sparse_rows(const MatrixView& x, Index bytes, int threads) {
  constexpr Index kLeastWork = 1 << 14;
  const Index work = x.elements() + 4 * x.rows;
  const Index all_sums = x.columns * bytes;
  // While the sums are a small share of the matrix, the shape alone fixes their order.
  const auto by_shape = static_cast<Index>(
      std::bit_floor(static_cast<std::uint64_t>(std::clamp<Index>(work / (4 * all_sums), 1, 64))));
  const Index affordable = std::max<Index>((work + (32 << 20)) / all_sums, 2);
  const Index parts = std::clamp<Index>(work / kLeastWork, 1,
                                        std::max(by_shape, std::min<Index>(threads, affordable)));
  std::vector<Index> ends = {0};
  for (Index part = 1; part <= parts; ++part) {
    const Index* end =
        std::partition_point(x.row_starts, x.row_starts + x.rows, [&](const Index& start) {
          return start - x.row_starts[0] + 4 * (&start - x.row_starts) < work * part / parts;
        });
    ends.push_back(end - x.row_starts);
  }
  return ends;
}

std::vector<ColumnSummary> summarise_sparse_columns(const MatrixView& x, int threads) {
  return with_type(x.precision, [&](auto zero) { return summarise<decltype(zero)>(x, threads); });
}

Buffer<float> score_sparse_rows(const Problem& problem, const CurvatureRequest& request,
                                const SampleDraw& draw, int threads) {
  const MatrixView& x = problem.x;
  // Each row starts from what a row of zeros has.
  double empty_margin = request.coefficients.back();
  double empty_norm = 1;
  for (Index j = 0; j < x.columns; ++j) {
    empty_margin -= request.shift[j] * request.coefficients[j];
    empty_norm += std::pow(request.shift[j] * request.scale[j], 2);
  }
  const bool read_rows = request.scores_need_rows();
  Buffer<float> scores(draw.windows(x.rows));
  parallel_for_rows(scores.size(), 1 << 12, threads, [&](Index first, Index count) {
    for (Index window = first; window < first + count; ++window) {
      const Index i = draw.row_in(window);
      scores[window] = 0;
      if (i >= x.rows) continue;
      double margin = empty_margin;
      double norm = empty_norm;
      for (Index at = x.row_starts[i]; read_rows && at < x.row_starts[i + 1]; ++at) {
        const Index j = x.indices[at];
        const double value = x.element(at);
        margin += value * request.coefficients[j];
        norm += value * request.scale[j] * (value - 2 * request.shift[j]) * request.scale[j];
      }
      const double weight =
          problem.row_weights == nullptr ? 1 : as_column(problem, problem.row_weights).element(i);
      scores[window] = static_cast<float>(
          weight * std::max(norm, 1.0) *
          row_importance(request.loss, margin, as_column(problem, problem.labels).element(i)));
    }
  });
  return scores;
}

}  // namespace fastlogit
