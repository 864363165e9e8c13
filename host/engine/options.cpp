// The rules that training options must keep.

#include <cmath>
#include <format>
#include <limits>

#include "core/names.h"
#include "core/number_text.h"
#include "core/text.h"
#include "core/threads.h"
#include "fastlogit/error.h"
#include "fastlogit/train.h"

namespace fastlogit {
namespace {

template <class T>
void require_positive(const char* option, std::optional<T> value) {
  if (value && !(*value > 0 && std::isfinite(static_cast<double>(*value)))) {
    throw InputError(
        std::format("{} {}: must be a finite number above 0", option, format_number(*value)));
  }
}

void validate_penalty(const TrainOptions& options) {
  const Penalty penalty = penalty_of(options);
  const Index folds = options.cross_validation.folds;
  const std::vector<double>& grid = options.cross_validation.grid;
  std::vector<double> all = grid;
  all.push_back(penalty.c);
  for (const double c : all) {
    if (!(c >= 1e-100)) throw InputError(std::format("-C {}: must be at least 1e-100", c));
    if (folds > 0 && std::isinf(c))
      throw InputError("--cv picks a penalty, so it cannot go with none");
  }
  if (!(penalty.l1_ratio >= 0 && penalty.l1_ratio <= 1)) {
    throw InputError(std::format("--l1-ratio {}: must be from 0 to 1", penalty.l1_ratio));
  }
  if (penalty.l1_ratio > 0 && penalty.is_none())
    throw InputError("--l1-ratio shapes a penalty, and there is none");
  if (folds < 0 || folds == 1 || folds > 1000)
    throw InputError(std::format("--cv {}: must be from 2 to 1000", folds));
  if (options.statistics && !penalty.is_none()) {
    throw InputError(
        "--stats fits with no penalty, since its tests would not hold under one; leave out -C, "
        "--l1-ratio and --cv");
  }
  if (folds == 0 && !grid.empty()) throw InputError("-C takes several values only with --cv");
}

void validate_class_weights(const TrainOptions& options) {
  const auto& [balanced, factors] = options.class_weights;
  if ((balanced || !factors.empty()) && options.loss == Loss::squared) {
    throw InputError("--class-weight is for classes, and the squared loss has none");
  }
  for (const auto& [name, factor] : factors) {
    if (factor >= 0 && std::isfinite(factor)) continue;
    throw InputError(std::format("--class-weight {}={}: a weight must be finite and not negative",
                                 quote(name), format_number(factor)));
  }
}

}  // namespace

Penalty Penalty::none() { return {std::numeric_limits<double>::infinity()}; }
bool Penalty::is_none() const { return c == none().c; }

Penalty penalty_of(const TrainOptions& options) {
  const bool penalised = (options.solver.method == Solver::automatic &&
                          options.loss == Loss::logistic && !options.statistics) ||
                         options.cross_validation.folds > 0;
  return options.penalty.value_or(penalised ? Penalty{} : Penalty::none());
}

Baselines baselines_for(const TrainOptions& options) {
  if (!penalty_of(options).is_none()) return Baselines::none;
  return options.fit_intercept ? Baselines::all : Baselines::after_first;
}

void validate(const TrainOptions& options, const Cluster& cluster) {
  const SolverOptions& solver = options.solver;
  validate_penalty(options);
  validate_class_weights(options);
  if (solver.tolerance && !(*solver.tolerance > 0 && *solver.tolerance < 1)) {
    throw InputError(std::format("--tolerance {}: must be above 0 and below 1", *solver.tolerance));
  }
  require_positive("--max-passes", solver.max_passes);
  require_positive("--max-time", options.control.max_seconds);
  if (options.control.save_seconds != 0)
    require_positive("--checkpoint-every", options.control.save_seconds);
  if (solver.max_iterations.value_or(0) < 0)
    throw InputError("max_iterations must not be negative");
  if (options.cross_validation.paths_only && options.cross_validation.folds == 0)
    throw InputError("paths_only needs folds");
  require_positive("--step", solver.step);
  require_positive("--steps", solver.steps);
  require_positive("--epochs", solver.epochs);
  require_positive("--batch-size", solver.batch_size);
  thread_count(options.machine.threads);

  // An option that the solver would ignore is a mistake in the command.
  const auto only_for = [&](bool given, const char* option, bool applies, const char* solvers) {
    if (given && !applies) {
      throw InputError(std::format("{} is for --solver {}, and the solver is {}", option, solvers,
                                   name_of(solver.method)));
    }
  };
  const bool stochastic = solver.method == Solver::sgd;
  const bool automatic = solver.method == Solver::automatic;
  if (stochastic && !cluster.alone())
    throw InputError(
        "--solver sgd takes one step after another, so ranks cannot share it; use one process, or "
        "another solver");
  only_for(solver.tolerance.has_value(), "--tolerance", automatic, "auto");
  only_for(solver.max_passes.has_value(), "--max-passes", automatic, "auto");
  only_for(solver.step.has_value(), "--step", !automatic,
           "gradient-ascent, gradient-descent or sgd");
  only_for(solver.steps.has_value(), "--steps", !stochastic && !automatic,
           "gradient-ascent or gradient-descent");
  only_for(options.cross_validation.folds > 0, "--cv", automatic, "auto");
  only_for(penalty_of(options).l1_ratio > 0, "--l1-ratio", !stochastic,
           "auto, gradient-ascent or gradient-descent");
  only_for(options.statistics, "--stats", automatic, "auto");
  only_for(solver.epochs.has_value(), "--epochs", stochastic, "sgd");
  only_for(solver.batch_size.has_value(), "--batch-size", stochastic, "sgd");

  if (const auto tolerance = options.checks.expect_tolerance) {
    if (!options.checks.expect) throw InputError("--expect-tolerance needs --expect");
    if (*tolerance != 0) require_positive("--expect-tolerance", options.checks.expect_tolerance);
  }
}

}  // namespace fastlogit
