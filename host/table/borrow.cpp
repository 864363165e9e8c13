// Data sets over the caller's own memory.

#include <algorithm>
#include <format>

#include "core/digest.h"
#include "core/sparse_rows.h"
#include "fastlogit/dataset.h"
#include "fastlogit/error.h"
#include "table/labels.h"
#include "table/weights.h"

namespace fastlogit {

namespace {

void require_one_a_row(const char* what, const MatrixView& column, Index rows) {
  if (column.data == nullptr || column.rows != rows || column.columns != 1 || column.is_sparse() ||
      column.gpu) {
    throw InputError(
        std::format("the {} must be one dense column of {} rows in host memory, not {} × {}", what,
                    rows, column.rows, column.columns));
  }
}

}  // namespace

void require_valid(const MatrixView& x) {
  if (x.rows < 1 || x.columns < 1) {
    throw InputError(
        std::format("a matrix needs a row and a column; this one is {} × {}", x.rows, x.columns));
  }
  const Index line = x.layout == Layout::row_major ? x.columns : x.rows;
  if (x.is_sparse() && x.gpu) throw InputError("a matrix on a GPU must be dense");
  if (x.is_sparse()) {
    require_sorted_rows(x);
  } else if (x.data == nullptr || x.stride < line) {
    throw InputError(
        std::format("the matrix needs data, and a stride of at least {}, not {}", line, x.stride));
  }
}

Dataset Dataset::borrow(const MatrixView& x) {
  require_valid(x);
  return {.x = x,
          .features = Header::unnamed(x.columns).names,
          .table = {.columns = x.columns},
          .source = "the matrix"};
}

Dataset Dataset::borrow(const MatrixView& x, const MatrixView& labels, Loss loss) {
  Dataset data = borrow(x);
  require_one_a_row("labels", labels, x.rows);
  set_numeric_labels(data, labels, {.loss = loss}, {.file = "the labels", .unit = "row"});
  return data;
}

void Dataset::set_classes(const MatrixView& column) {
  require_one_a_row("labels", column, x.rows);
  set_numeric_labels(*this, column, {.categorical = true}, {.file = "the labels", .unit = "row"});
}

void Dataset::share(const Cluster& processes) {
  cluster = processes;
  first_row = other_rows = 0;
  if (cluster.alone()) return;
  Archive names;
  names(features, classes, x.precision, x.layout);
  cluster.require_same(std::to_string(digest_of(names.written())),
                       "their features, classes or precision");
  const std::vector<Index> rows = gather(cluster, x.rows);
  for (Index rank = 0; rank < std::ssize(rows); ++rank) {
    first_row += rank < cluster.rank().index ? rows[rank] : 0;
    other_rows += rank != cluster.rank().index ? rows[rank] : 0;
  }
}

void Dataset::set_weights(const MatrixView& column) {
  require_one_a_row("weights", column, x.rows);
  fastlogit::set_weights(*this, column, {.file = "the weights", .unit = "row"});
}

}  // namespace fastlogit
