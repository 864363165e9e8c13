#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include <utility>

#include "core/arithmetic.h"
#include "core/random.h"
#include "core/row_loss.h"
#include "solver/solvers.h"

namespace fastlogit {
namespace {

double length_of(std::span<const double> vector) {
  return std::accumulate(vector.begin(), vector.end(), 0.0,
                         [](double length, double value) { return std::hypot(length, value); });
}

/// The largest eigenvalue of XᵀX, with a column of ones for the intercept, by power iteration. The
/// squared loss has gradient XᵀX·v - Xᵀy, so the difference of two passes gives XᵀX·v.
double largest_eigenvalue(const FitRequest& request, double& passes) {
  constexpr int kMostRounds = 30;
  const Objective squared{Loss::squared, 0, request.objective.fit_intercept};
  // With the greatest weight for every row, the trace below is still an upper bound.
  const double rows = static_cast<double>(request.backend.rows()) *
                      request.backend.summarise_labels(1).weights.greatest;
  std::vector<double> direction(request.backend.features() + 1);
  request.start_pass(passes);
  const Evaluation at_zero = squared.evaluate(request.backend, direction);

  // Start mostly along the columns of the largest norm; the signs keep it off any one eigenvector.
  Random random(0, RandomUse::power_iteration);
  double trace = squared.fit_intercept ? rows : 0;
  direction.back() = squared.fit_intercept ? 1 : 0;
  for (std::size_t j = 0; j < request.columns.size(); ++j) {
    trace += rows * request.columns[j].mean_square();
    direction[j] = std::sqrt(request.columns[j].mean_square()) * random.uniform(-1, 1);
  }
  if (trace == 0) return 0;
  // Long enough that X·v is not lost in the rounding of y, whose norm is √(2 · loss at zero).
  const double length = std::sqrt((rows + 2 * at_zero.value) / trace);

  double estimate = 0;
  for (int round = 0; round < kMostRounds; ++round) {
    const double scale = length / length_of(direction);
    for (double& value : direction) value *= scale;
    request.start_pass(passes);
    const Evaluation at = squared.evaluate(request.backend, direction);
    for (std::size_t j = 0; j < direction.size(); ++j) {
      direction[j] = at.gradient[j] - at_zero.gradient[j];
    }
    const double before = std::exchange(estimate, length_of(direction) / length);
    if (!(estimate > 0 && std::isfinite(estimate))) return trace;  // An upper bound.
    // A step is stable up to twice 1 / estimate. Early rounds can stall below that, on wide data.
    if (estimate >= 0.75 * trace || (round >= 10 && estimate <= 1.001 * before)) break;
  }
  return estimate;
}

/// 1 / L, where L bounds the objective's curvature: every such step lowers the objective.
double stable_step(const FitRequest& request, double& passes) {
  const double curvature = largest_curvature(request.objective.loss, request.objective.classes) *
                               largest_eigenvalue(request, passes) +
                           request.objective.l2;
  return curvature > 0 ? 1 / curvature : 1;
}

}  // namespace

Fit fit_fixed_steps(const FitRequest& request) {
  Fit fit{.coefficients = request.start};
  const Index steps = request.options.steps.value_or(kDefaultSteps);
  const auto evaluate = [&] {
    request.start_pass(fit.passes);
    return request.objective.evaluate(request.backend, fit.coefficients);
  };

  double step = 0;
  Evaluation at;
  double first = 0;
  double lowest = 0;
  const Watch::Kept kept = request.watch->keep("steps", [&](Archive& archive) {
    archive(fit.coefficients, fit.iterations, fit.passes, step, at.value, at.gradient, first,
            lowest);
  });
  if (!kept.restored) {
    step = request.options.step ? *request.options.step : stable_step(request, fit.passes);
    at = evaluate();
    request.report(0, at.value);
    first = lowest = at.value;
  }
  fit.step = step;

  // A rise within rounding is no rise. Margins are rounded in proportion to their terms, which near
  // a perfect fit can be far larger than the objective.
  const double epsilon = 64 * epsilon_of(request.backend.precision());
  double terms = std::abs(request.start.back());
  for (std::size_t j = 0; j < request.columns.size(); ++j) {
    terms += std::abs(request.start[j]) * std::sqrt(request.columns[j].mean_square());
  }
  const double noise = std::sqrt(epsilon) * first +
                       static_cast<double>(request.backend.rows()) * std::pow(epsilon * terms, 2);

  // On the squared loss a stable step never raises the objective, so one rise is proof. On the
  // logistic loss a long step may overshoot and still settle, so only the end counts.
  bool rising = false;
  while (at.finite() && !rising && fit.iterations < steps) {
    request.watch->offer(at.value, [&] { return fit.coefficients; });
    request.watch->mark();
    for (Index j = 0; j < std::ssize(at.gradient); ++j) {
      double& weight = fit.coefficients[j] -= step * at.gradient[j];
      // The L1 term's proximal step moves a weight towards 0, and no further.
      const double pull = step * request.objective.l1;
      if (pull > 0 && (j + 1) % (request.backend.features() + 1) != 0)
        weight -= std::clamp(weight, -pull, pull);
    }
    at = evaluate();
    request.report(++fit.iterations, at.value);
    rising = request.objective.loss == Loss::squared && at.value > 2 * lowest + noise;
    lowest = std::min(lowest, at.value);
  }
  fit.objective = at.value;
  const double reference = request.objective.loss == Loss::squared ? lowest : first;
  if (!at.finite() || at.value > reference + noise) {
    fit.status = Status::diverged;
    fit.message = std::format(
        "the objective went from {:.6g} to {:.6g} in {} steps of {:g}; give a smaller --step, or "
        "none for a stable one",
        reference, at.value, fit.iterations, step);
  }
  return fit;
}

}  // namespace fastlogit
