#pragma once

#include "fastlogit/matrix.h"

namespace fastlogit {

/// Throws NonFiniteValue for the first NaN or infinity in rows `first` … `first + count - 1`.
/// A slow scan, for naming a value that a faster check has already noticed.
void require_finite(const MatrixView& x, Index first, Index count, Index rows_before = 0);

}  // namespace fastlogit
