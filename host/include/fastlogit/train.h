#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "fastlogit/checkpoint.h"
#include "fastlogit/dataset.h"
#include "fastlogit/devices.h"
#include "fastlogit/read.h"
#include "fastlogit/solver.h"
#include "fastlogit/statistics.h"

#pragma GCC visibility push(default)
namespace fastlogit {

/// The objective is Σ weight · loss + ((1 - l1_ratio) · ‖w‖² / 2 + l1_ratio · ‖w‖₁) / c. Intercepts
/// are not penalised.
struct Penalty {
  double c = 1;  ///< Infinite for no penalty.
  double l1_ratio = 0;
  static Penalty none();
  [[nodiscard]] bool is_none() const;
};

enum class Start { zeros, ones };

/// Checks of the finished fit, for regression tests.
struct CheckOptions {
  bool verify = false;          ///< Recheck the objective and gradient with the reference.
  std::optional<Model> expect;  ///< Compare the weights with this model's.
  /// A weight may differ by this times (|expected| + 1 / its column's root mean square).
  /// Default: 1e-6 in float64, and 1e-4 in float32.
  std::optional<double> expect_tolerance;
};

/// These multiply the rows' own weights.
struct ClassWeights {
  bool balanced = false;  ///< Each class gets the same total weight.
  std::vector<std::pair<std::string, double>> factors;
};

/// Picks the penalty's `c` by the loss on held-out rows, and then fits all rows with it.
struct CrossValidationOptions {
  Index folds = 0;           ///< 0 for none. `SolverOptions::seed` deals the rows.
  std::vector<double> grid;  ///< Default: ten values that suit the penalty.
  /// Each row's fold, from 0, in place of the deal. No row may then have weight 0.
  std::vector<std::int16_t> fold_of_row;
  /// Gives each fold's models, and leaves out the fit to all rows. The model is the best c's mean.
  bool paths_only = false;
};

struct TrainOptions {
  Loss loss = Loss::logistic;
  /// Default: C = 1, but none for least squares, for `statistics` and for the tutorials' solvers.
  std::optional<Penalty> penalty;
  bool fit_intercept = true;
  /// Default: the default solver finds its own, and the tutorials' solvers take ones.
  std::optional<std::variant<Start, Model>> start;
  SolverOptions solver;
  MachineOptions machine;
  CheckOptions checks;
  ClassWeights class_weights;
  CrossValidationOptions cross_validation;
  bool statistics = false;    ///< Standard errors and tests, which need a fit with no penalty.
  bool keep_history = false;  ///< It costs `sgd` one more pass an epoch.
  RunControl control;
};

struct CheckResult {
  std::string name;
  bool passed = false;
  double worst = 0;  ///< The worst difference as a share of what is allowed.
  std::vector<std::string> differences;
};

/// The held-out log loss, or mean squared error, at one value of c.
struct FoldScore {
  double c = 1;
  double mean = 0;
  double deviation = 0;  ///< The standard deviation between the folds.
  std::vector<double> losses;
  bool converged = false;
  Index iterations = 0;
  /// With `paths_only`: for each fold and each row of coefficients, the weights and the intercept.
  std::vector<double> models;
};

struct Seconds {
  double load = 0;
  double upload = 0;  ///< With the GPU's start-up. 0 on the CPU.
  double fit = 0;
  double total = 0;
};

struct TrainSummary {
  Status status = Status::steps_done;
  std::string message;  ///< Why the status is what it is, if that needs saying.
  Solver solver = Solver::automatic;
  std::string curvature;  ///< The model of the Hessian that the default solver ended with.
  Penalty penalty;
  std::optional<double> step;  ///< The fixed step, or the first stochastic one.
  double objective = 0;        ///< NaN if the run was stopped before it had one.
  std::optional<double> gap;   ///< To the optimal objective: estimated, and relative.
  Index iterations = 0;
  double passes = 0;  ///< Every read of X.
  Index rows = 0;
  DeviceInfo device;
  std::string device_reason;  ///< Why `auto` chose it.
  bool streamed = false;      ///< The data did not fit in memory, or on the GPU.
  Index ranks = 1;
  Precision precision = Precision::float64;
  Seconds seconds;
  /// Features that the default solver gave weight 0: those that never vary, and with no penalty
  /// those that earlier ones determine.
  std::vector<std::string> constant;
  std::vector<std::string> redundant;
  std::vector<std::string> separating;  ///< Features that together separate some of the rows.
  std::vector<CheckResult> checks;
  std::vector<FoldScore> cross_validation;
  std::optional<Statistics> statistics;
  /// Iterations and their objectives, thinned evenly to at most 1,000.
  std::vector<std::pair<double, double>> history;

  [[nodiscard]] bool checks_passed() const;
};

struct TrainResult {
  std::optional<Model> model;  ///< Absent if the run diverged.
  TrainSummary summary;
};

/// Throws InputError, naming the option, its value and the rule. `train` calls it too.
void validate(const TrainOptions& options, const Cluster& cluster = {});

/// The penalty that is given, or the default.
Penalty penalty_of(const TrainOptions& options);

/// Without a penalty, a category's first level is the baseline, unless it must stand in for the
/// intercept.
Baselines baselines_for(const TrainOptions& options);

/// Whether `statistics` could be set for this fit without changing it.
bool can_give_statistics(const Dataset& data, const TrainOptions& options);

TrainResult train(const Dataset& data, const TrainOptions& options = {},
                  const ProgressCallback& progress = {});

}  // namespace fastlogit
#pragma GCC visibility pop
