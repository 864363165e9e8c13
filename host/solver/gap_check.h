// gᵀH⁻¹g / 2 can understate the gap by many orders of magnitude. A diagonal H overstates the
// curvature where columns nearly cancel, and one outlying cell makes any H hold for tiny steps
// only. This check finds both from the gradient, and takes no pass.
#pragma once

#include "solver/descent.h"

namespace fastlogit {

/// The factor by which the squared gradient must still shrink before an estimated gap of `target`
/// can be believed. It is at most 1 if the estimate can be believed now.
double compute_gradient_excess(const Surface& surface, const Preconditioner& preconditioner,
                               const Descent& descent, double target);

}  // namespace fastlogit
