#include "scale/pager.h"

#include <future>

#include "core/mapping.h"

namespace fastlogit {
namespace {

/// Calls `visit(start, bytes)` on each stretch of memory that the rows take.
template <class Visit>
void for_each_stretch(const Problem& rows, const Visit& visit) {
  const MatrixView& x = rows.x;
  const Index element = bytes_of(x.precision);
  const auto* values = static_cast<const char*>(x.data);
  if (x.is_sparse()) {
    visit(values + x.row_starts[0] * element, x.elements() * element);
    visit(x.indices + x.row_starts[0], x.elements() * Index{sizeof(std::int32_t)});
    visit(x.row_starts, x.rows * Index{sizeof(Index)});
  } else if (x.layout == Layout::row_major) {
    visit(values, (x.offset(x.rows - 1, 0) + x.columns) * element);
  } else {
    for (Index j = 0; j < x.columns; ++j) visit(values + j * x.stride * element, x.rows * element);
  }
  for (const void* vector : {rows.labels, rows.row_weights, rows.folds}) {
    if (vector != nullptr) visit(vector, x.rows * element);
  }
}

}  // namespace

void page_through(const Problem& problem, std::span<const RowRun> runs, Index kept_rows,
                  const std::function<void(Index, const Problem&)>& visit) {
  const Index count = std::ssize(runs);
  const auto rows_of = [&](Index k) { return problem.slice(runs[k].first, runs[k].count); };
  const auto release = [&](Index k) {
    if (k >= 0 && runs[k].first >= kept_rows) for_each_stretch(rows_of(k), release_pages);
  };
  const auto policy = is_mapped(problem.x.data) ? std::launch::async : std::launch::deferred;

  for (Index k = 0; k < count; ++k) {
    std::future<void> next = std::async(policy, [&, k] {
      release(k - 1);
      if (k + 1 < count) for_each_stretch(rows_of(k + 1), fetch_pages);
    });
    visit(k, rows_of(k));
    next.get();
  }
  release(count - 1);
}

Index bytes_in(const Problem& problem) {
  Index all = 0;
  if (problem.x.rows > 0)
    for_each_stretch(problem, [&](const void* /*start*/, Index bytes) { all += bytes; });
  return all;
}

}  // namespace fastlogit
