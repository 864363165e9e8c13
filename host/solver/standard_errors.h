#pragma once

#include "solver/surface.h"

namespace fastlogit {

/// Sets the fit's `unit_errors` and `notes` from one exact Hessian at `at`. Those of a softmax are
/// of each class less the first. Returns the Newton step from there.
Vector find_standard_errors(const Surface& surface, const Point& at, Fit& fit);

}  // namespace fastlogit
