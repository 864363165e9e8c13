#include "core/row_sample.h"

#include <algorithm>
#include <numeric>

#include "core/budget.h"
#include "core/threads.h"

namespace fastlogit {
namespace {

constexpr Index kTaskWindows = 1 << 13;

template <class T>
struct RowCopy {
  std::shared_ptr<T[]> values;
  std::shared_ptr<T[]> labels;
  std::shared_ptr<T[]> weights;
  std::shared_ptr<std::int32_t[]> indices;
  std::shared_ptr<Index[]> starts;
};

template <class T>
OwnedProblem copy_rows_of(const Problem& problem, std::span<const KeptRow> kept, int threads) {
  constexpr Index kRowsAhead = 8;
  const MatrixView& from = problem.x;
  const T* values = static_cast<const T*>(from.data);
  const Index rows = std::ssize(kept);
  const auto start_of = [&](Index i) {
    return from.is_sparse() ? from.row_starts[kept[i].row] : from.offset(kept[i].row, 0);
  };
  const Index sparse_rows = from.is_sparse() ? rows : 0;
  const auto copy =
      std::make_shared<RowCopy<T>>(RowCopy<T>{.labels = data_array<T>(rows),
                                              .weights = data_array<T>(rows),
                                              .starts = data_array<Index>(sparse_rows + 1)});
  copy->starts[0] = 0;
  for (Index i = 0; i < sparse_rows; ++i)
    copy->starts[i + 1] = copy->starts[i] + from.row_starts[kept[i].row + 1] - start_of(i);
  const Index elements = from.is_sparse() ? copy->starts[rows] : rows * from.columns;
  copy->values = data_array<T>(elements);
  copy->indices = data_array<std::int32_t>(copy->starts[sparse_rows]);

  const Index task_rows = divide_up((rows + 1) << 15, elements + rows + 1);
  const bool by_column = from.layout == Layout::column_major;
  parallel_for_rows(
      rows, std::max<Index>(task_rows, by_column ? 64 : 1), threads, [&](Index first, Index count) {
        for (Index j = 0; by_column && j < from.columns; ++j) {
          const T* column = values + j * from.stride;
          T* to = &copy->values[j];
          for (Index i = first; i < first + count; ++i) {
            __builtin_prefetch(column + from.stride + kept[i].row, 0, 2);
            to[i * from.columns] = column[kept[i].row];
          }
        }
        for (Index i = first; i < first + count; ++i) {
          const Index ahead = std::min(i + kRowsAhead, rows - 1);
          __builtin_prefetch(values + start_of(ahead));
          __builtin_prefetch(static_cast<const T*>(problem.labels) + kept[ahead].row);
          const T* row = values + start_of(i);
          if (from.is_sparse()) {
            const Index length = copy->starts[i + 1] - copy->starts[i];
            std::copy_n(row, length, copy->values.get() + copy->starts[i]);
            std::copy_n(from.indices + start_of(i), length, copy->indices.get() + copy->starts[i]);
          } else if (!by_column) {
            for (Index j = 0; j < std::min<Index>(from.columns, 256); j += 64 / sizeof(T))
              __builtin_prefetch(values + start_of(ahead) + j, 0, 2);
            __builtin_prefetch(values + start_of(ahead) + from.columns - 1, 0, 2);
            std::copy_n(row, from.columns, &copy->values[i * from.columns]);
          }
          copy->labels[i] = static_cast<const T*>(problem.labels)[kept[i].row];
          copy->weights[i] = static_cast<T>(kept[i].weight * problem.weight_of<T>(kept[i].row));
        }
      });
  const MatrixView x = from.is_sparse()
                           ? MatrixView::sparse(copy->values.get(), copy->indices.get(),
                                                copy->starts.get(), rows, from.columns)
                           : MatrixView::of(copy->values.get(), rows, from.columns);
  return {{x, copy->labels.get(), copy->weights.get()}, copy};
}

}  // namespace

OwnedProblem copy_rows(const Problem& problem, std::span<const KeptRow> kept, int threads) {
  return with_type(problem.x.precision,
                   [&](auto zero) { return copy_rows_of<decltype(zero)>(problem, kept, threads); });
}

double sum_of(std::span<const float> scores, int threads) {
  std::vector<double> totals(divide_up(std::ssize(scores), kTaskWindows));
  parallel_for_rows(std::ssize(scores), kTaskWindows, threads, [&](Index first, Index count) {
    totals[first / kTaskWindows] = std::reduce(&scores[first], &scores[first] + count, 0.0,
                                               [](double a, double b) { return a + b; });
  });
  return std::accumulate(totals.begin(), totals.end(), 0.0);
}

std::vector<KeptRow> choose_rows(const SampleDraw& draw, std::span<const float> scores, double rate,
                                 int threads) {
  std::vector<std::vector<KeptRow>> parts(divide_up(std::ssize(scores), kTaskWindows));
  parallel_for_rows(std::ssize(scores), kTaskWindows, threads, [&](Index first, Index count) {
    std::vector<KeptRow> part;
    for (Index index = first; index < first + count; ++index) {
      if (!draw.keeps(index, scores[index], rate)) continue;
      part.push_back({draw.row_in(index), draw.weight(scores[index], rate)});
    }
    parts[first / kTaskWindows] = std::move(part);
  });
  std::vector<KeptRow> kept;
  for (const auto& part : parts) kept.insert(kept.end(), part.begin(), part.end());
  return kept;
}

std::optional<OwnedProblem> copy_sample(const Problem& problem, const SampleDraw& draw,
                                        std::span<const float> scores, int threads) {
  const std::vector<KeptRow> kept =
      choose_rows(draw, scores, draw.rate(sum_of(scores, threads)), threads);
  return kept.empty() ? std::nullopt : std::optional(copy_rows(problem, kept, threads));
}

std::vector<double> row_values_of(const Problem& problem, RowValues which) {
  const void* vector = which == RowValues::labels    ? problem.labels
                       : which == RowValues::weights ? problem.row_weights
                                                     : problem.folds;
  return with_type(problem.x.precision, [&]<class T>(T /*zero*/) {
    const T* first = static_cast<const T*>(vector);
    return std::vector<double>(first, first + (first == nullptr ? 0 : problem.x.rows));
  });
}

}  // namespace fastlogit
