#include "core/matrix_builder.h"

#include <algorithm>
#include <cstring>

#include "core/arithmetic.h"

namespace fastlogit {

void MatrixBuilder::append(const MatrixView& rows) {
  const auto copy_values = [&]<class From, class To>(From /*zero*/, To /*zero*/) {
    const From* from = static_cast<const From*>(rows.data);
    To* to = values_.extend<To>(rows.elements());
    if (rows.is_sparse() || rows.stride == rows.columns) {
      std::copy_n(from + (rows.is_sparse() ? rows.row_starts[0] : 0), rows.elements(), to);
    } else if (rows.columns == 1) {
      for (Index i = 0; i < rows.rows; ++i) to[i] = static_cast<To>(from[i * rows.stride]);
    } else {
      for (Index i = 0; i < rows.rows; ++i) {
        std::copy_n(from + i * rows.stride, rows.columns, to + i * rows.columns);
      }
    }
  };
  with_type(rows.precision, [&](auto from) {
    with_type(view_.precision, [&](auto to) { copy_values(from, to); });
  });
  if (rows.is_sparse()) {
    if (!view_.is_sparse()) *row_starts_.extend<Index>(1) = 0;
    std::copy_n(rows.indices + rows.row_starts[0], rows.elements(),
                indices_.extend<std::int32_t>(rows.elements()));
    Index* ends = row_starts_.extend<Index>(rows.rows);
    const Index shift = ends[-1] - rows.row_starts[0];
    for (Index i = 0; i < rows.rows; ++i) ends[i] = rows.row_starts[i + 1] + shift;
  }
  const Index columns = std::max(view_.columns, rows.columns);
  view_ = {values_.data<void>(), view_.precision, view_.rows + rows.rows,    columns,
           rows.layout,          columns,         row_starts_.data<Index>(), indices()};
}

void MatrixBuilder::filter(const char* keep) {
  const Index bytes = view_.columns * bytes_of(view_.precision);
  char* all = values_.data<char>();
  Index kept = 0;
  for (Index i = 0; i < view_.rows; ++i) {
    if (keep[i] != 0) std::memmove(all + kept++ * bytes, all + i * bytes, bytes);
  }
  view_.rows = kept;
  values_.resize(kept * bytes);
}

}  // namespace fastlogit
