// What leaves an unpenalised fit without one finite optimum.
#pragma once

#include <vector>

#include "solver/surface.h"

namespace fastlogit {

/// The coordinates whose columns are, to rounding, combinations of earlier ones and the intercept.
/// `sample`, if not null, is tried first: a column that is independent there is so everywhere.
std::vector<Index> find_redundant(const Surface& surface, Backend* sample,
                                  std::span<const ColumnSummary> columns);

/// Looks for a direction that raises some rows' margins towards their labels and lowers none, which
/// proves that the loss has no minimum. `u` should lie far along it. Returns the coordinates that
/// the direction moves, without the intercept; none if there is no proof.
std::vector<Index> find_separating(const Surface& surface, const Vector& u);

}  // namespace fastlogit
