#include "core/finite.h"

#include <cmath>

#include "fastlogit/error.h"

namespace fastlogit {

void require_finite(const MatrixView& x, Index first, Index count, Index rows_before) {
  for (Index row = first; row < first + count; ++row) {
    if (x.is_sparse()) {
      for (Index at = x.row_starts[row]; at < x.row_starts[row + 1]; ++at) {
        if (!std::isfinite(x.element(at))) throw NonFiniteValue(rows_before + row, x.indices[at]);
      }
      continue;
    }
    for (Index column = 0; column < x.columns; ++column) {
      if (!std::isfinite(x.at(row, column))) throw NonFiniteValue(rows_before + row, column);
    }
  }
}

}  // namespace fastlogit
