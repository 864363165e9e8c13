#pragma once

#include "solver/objective.h"

namespace fastlogit {

inline constexpr Index kDefaultSteps = 1000;
inline constexpr Index kDefaultEpochs = 150;

/// Runs the solver that the request names.
Fit solve(const FitRequest& request);

/// About how many passes that will take, for choosing a device.
double expected_passes(const SolverOptions& options);

/// To the optimum, by preconditioned L-BFGS. An empty start leaves the choice to it.
Fit fit_automatic(const FitRequest& request);

struct FoldFit {
  bool converged = false;
  std::vector<double> losses;        ///< Each fold's sum over the rows that it left out.
  std::vector<double> coefficients;  ///< The mean of the folds'.
  std::vector<double> models;        ///< Each fold's.
  Index iterations = 0;
};

/// Fits all folds together at each objective of `path`, the last of which should be the request's.
/// Calls `take(fit, dear)` on each, until it returns false; `dear` says that weak penalties would
/// take many passes. Returns the passes.
double fit_folds(const FitRequest& request, Index folds, std::span<const Objective> path,
                 const std::function<bool(const FoldFit&, bool)>& take);

/// The size of the loss's slope by each feature, at the best model that has no weights. A stronger
/// L1 term than the largest keeps every weight at 0. One pass.
std::vector<double> slopes_without_weights(const FitRequest& request);

/// w -= step · gradient, a given number of times.
Fit fit_fixed_steps(const FitRequest& request);

/// Epochs of stochastic steps. Epoch k's order of rows depends on the seed and k alone.
Fit fit_stochastic(const FitRequest& request);

}  // namespace fastlogit
