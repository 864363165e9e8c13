// From staged cells to the design matrix.
#pragma once

#include "table/staging.h"

namespace fastlogit {

/// Settles what each column is, drops the rows that cannot be used, and fills in `data`, whose
/// `source` must be set. The staged cells are used up.
void build_design(Staging& staging, const ColumnOptions& options, int threads, Dataset& data);

}  // namespace fastlogit
