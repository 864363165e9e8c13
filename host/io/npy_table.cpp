// A .npy matrix as a table.

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include "core/arithmetic.h"
#include "core/budget.h"
#include "core/buffer.h"
#include "core/threads.h"
#include "io/npy.h"
#include "io/row_table.h"
#include "table/limits.h"

namespace fastlogit {
namespace {

class NpyTable final : public RowTable {
 public:
  explicit NpyTable(Input input)
      : file_(input.whole()),
        array_(blaming(input.name(), [&] { return NpyArray::parse(file_.bytes); })) {
    if (array_.view.columns > kMostNpyColumns) {
      throw InputError(std::format("{}: the array has {} columns, and the limit is {}",
                                   input.name(), array_.view.columns, kMostNpyColumns));
    }
    *origin = {.file = input.name(), .unit = "row", .header = Header::unnamed(array_.view.columns)};
    kinds.assign(array_.view.columns, CellKind::number);
    precision = array_.view.precision;
    all_rows = end_ = array_.view.rows;
  }

  /// Where it is mapped, unless its type or the choice of columns calls for a copy.
  std::optional<MatrixView> matrix(const std::vector<Index>& columns, Precision wanted, int threads,
                                   Dataset& owner) const override {
    const MatrixView& all = array_.view;
    const Index count = std::ssize(columns);
    const Index rows = end_ - first_;
    if (in_a_run(columns) && array_.native() && wanted == all.precision) {
      owner.storage.push_back(file_.owner);
      const char* first =
          static_cast<const char*>(all.data) + all.offset(first_, columns[0]) * bytes_of(wanted);
      return MatrixView{first, wanted, rows, count, all.layout, all.stride};
    }
    return with_type(wanted, [&]<class T>(T /*zero*/) {
      constexpr Index kTaskRows = 256;
      const auto copy = data_array<T>(rows * count);
      owner.storage.push_back(copy);
      const auto view = MatrixView::of(copy.get(), rows, count, all.layout);
      parallel_for_rows(rows, kTaskRows, threads, [&](Index first, Index run) {
        T column[kTaskRows];
        for (Index j = 0; j < count; ++j) {
          array_.convert(all.offset(first_ + first, columns[j]), all.offset(1, 0), run, column);
          for (Index i = 0; i < run; ++i) copy[view.offset(first + i, j)] = column[i];
        }
      });
      return view;
    });
  }

 private:
  static bool in_a_run(const std::vector<Index>& columns) {
    return std::adjacent_find(columns.begin(), columns.end(),
                              [](Index a, Index b) { return b != a + 1; }) == columns.end();
  }

  void read_row(Index row, double* values) const override {
    array_.convert(array_.view.offset(row, 0), array_.view.offset(0, 1), array_.view.columns,
                   values);
  }

  WholeFile file_;
  NpyArray array_;
};

}  // namespace

std::unique_ptr<RowTable> open_npy_table(Input input) {
  return std::make_unique<NpyTable>(std::move(input));
}

}  // namespace fastlogit
