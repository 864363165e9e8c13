#include <algorithm>
#include <cmath>
#include <format>

#include "core/budget.h"
#include "core/random.h"
#include "core/row_loss.h"
#include "solver/solvers.h"

namespace fastlogit {
namespace {

/// The tutorial's 4 / (1 + k + i) + 0.01, scaled down where the data needs it.
StepSchedule stable_schedule(const FitRequest& request, double row_l2) {
  constexpr double kDecay = 4;
  constexpr double kFloor = 0.01;
  const Objective& objective = request.objective;
  const WeightSummary weights = request.backend.summarise_labels(1).weights;
  double mean_norm = objective.fit_intercept ? 1 : 0;  // Of a row, squared.
  double largest_norm = mean_norm;
  for (const ColumnSummary& column : request.columns) {
    mean_norm += column.mean_square();
    largest_norm += std::pow(column.largest_magnitude(), 2);
  }
  // The steps that last should be at most a quarter of 1 / (an average row's curvature).
  const double curvature =
      weights.mean * largest_curvature(objective.loss, objective.classes) * mean_norm + row_l2;
  const double scale = std::min(1.0, 0.25 / (kFloor * curvature));
  // The logistic error is bounded, so a long step cannot feed on itself. The squared error and the
  // penalty can, unless no step overshoots on any row.
  const double cap =
      1 / ((objective.loss == Loss::squared ? weights.greatest * largest_norm : 0) + row_l2);
  return {scale * kDecay, scale * kFloor, cap};
}

}  // namespace

Fit fit_stochastic(const FitRequest& request) {
  const Objective& objective = request.objective;
  const SolverOptions& options = request.options;
  const Index rows = request.backend.rows();
  EpochRule rule{.loss = objective.loss,
                 .batch_size = std::min(options.batch_size.value_or(1), rows),
                 .l2 = objective.l2 / static_cast<double>(rows),
                 .fit_intercept = objective.fit_intercept,
                 .classes = objective.classes};
  rule.schedule =
      options.step ? StepSchedule{.floor = *options.step} : stable_schedule(request, rule.l2);

  Fit fit{.coefficients = request.start, .step = rule.schedule.at(0, 0)};
  const auto value_at = [&](std::span<const double> coefficients) {
    request.start_pass(fit.passes);
    return objective.evaluate(request.backend, coefficients).value;
  };
  const auto finite = [&] {
    return std::ranges::all_of(fit.coefficients, [](double value) { return std::isfinite(value); });
  };

  const auto watched = [&] {
    return request.history != nullptr ? std::optional(value_at(fit.coefficients)) : std::nullopt;
  };
  const Watch::Kept kept = request.watch->keep("epochs", [&](Archive& archive) {
    archive(fit.coefficients, fit.iterations, fit.passes, rule.epoch);
  });
  if (!kept.restored) request.report(0, watched());
  const auto memory = data_array<Index>(rows);
  const std::span order(memory.get(), rows);
  for (; rule.epoch < options.epochs.value_or(kDefaultEpochs) && finite(); ++rule.epoch) {
    request.watch->offer(NAN, [&] { return fit.coefficients; });
    request.watch->mark();
    request.start_pass(fit.passes);
    Random(options.seed, RandomUse::row_order, rule.epoch).permutation(order);
    request.backend.epoch(rule, order, fit.coefficients);
    request.report(++fit.iterations, watched());
  }

  fit.objective = value_at(fit.coefficients);
  // Stochastic steps wander, so a given step has diverged only if it ends far above both the start
  // and the model of all zeros.
  const auto far_above = [&](std::span<const double> at) {
    return fit.objective > 2 * value_at(at);
  };
  if (!std::isfinite(fit.objective) || (options.step && far_above(request.start) &&
                                        far_above(std::vector<double>(request.start.size())))) {
    fit.status = Status::diverged;
    fit.message = std::format(
        "the objective reached {:.6g} in {} epochs; give a smaller --step, or none for a stable "
        "one",
        fit.objective, fit.iterations);
  }
  return fit;
}

}  // namespace fastlogit
