#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "fastlogit/matrix.h"

#pragma GCC visibility push(default)
namespace fastlogit {

enum class Solver {
  automatic,         ///< To the optimum, by the method that suits the shape.
  gradient_ascent,   ///< Fixed steps on the summed loss.
  gradient_descent,  ///< The same iterates under their other name.
  sgd,               ///< Stochastic steps, on rows or mini-batches in seeded random order.
};

struct SolverOptions {
  Solver method = Solver::automatic;
  /// For `automatic`: the estimated gap to the optimal objective, relative to it. Default: 1e-10.
  std::optional<double> tolerance;
  std::optional<Index> max_passes;  ///< For `automatic`. Default: 2,000.
  std::optional<double> step;       ///< Default: one that is stable for the data.
  std::optional<Index> steps;       ///< For fixed steps. Default: 1,000.
  std::optional<Index> epochs;      ///< For `sgd`. Default: 150.
  std::optional<Index> batch_size;  ///< For `sgd`. Default: 1.
  std::uint64_t seed = 0;
  std::optional<Index> max_iterations;  ///< For `automatic`.
};

enum class Status {
  converged,
  not_converged,  ///< Out of passes or time, or stalled. The model is the best found.
  separable,    ///< The loss has no minimum, so some weights are as large as the steps happened to
                ///< make them.
  steps_done,   ///< The steps that were asked for were taken. That may be short of the optimum.
  diverged,     ///< There is no model.
  interrupted,  ///< `RunControl::stop` said so. The model is the best found.
};

struct Progress {
  Index iteration = 0;
  std::optional<double> objective;
  std::optional<double> gap;  ///< Estimated, and relative.
  double seconds = 0;
};

/// Called after each iteration, on the calling thread. An exception from it ends the fit.
using ProgressCallback = std::function<void(const Progress&)>;

}  // namespace fastlogit
#pragma GCC visibility pop
