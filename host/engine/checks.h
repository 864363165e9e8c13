// Checks of a finished fit.
#pragma once

#include "fastlogit/train.h"
#include "solver/objective.h"

namespace fastlogit {

/// Holds the back end's loss and gradient at the final model, and the objective that the solver
/// reported, to the reference's.
CheckResult check_with_reference(const Problem& problem, const FitRequest& request,
                                 std::span<const double> coefficients, double objective);

/// With the model that `options` expects.
CheckResult compare_models(const Model& actual, const CheckOptions& options,
                           const FitRequest& request);

}  // namespace fastlogit
