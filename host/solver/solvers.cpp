#include "solver/solvers.h"

namespace fastlogit {

Fit solve(const FitRequest& request) {
  if (request.options.method == Solver::automatic) return fit_automatic(request);
  return request.options.method == Solver::sgd ? fit_stochastic(request) : fit_fixed_steps(request);
}

double expected_passes(const SolverOptions& options) {
  // The default solver takes 4 to 10 on tall data, and about 25 on wide.
  if (options.method == Solver::automatic) return 12;
  if (options.method == Solver::sgd)
    return static_cast<double>(options.epochs.value_or(kDefaultEpochs));
  return static_cast<double>(options.steps.value_or(kDefaultSteps));
}

}  // namespace fastlogit
