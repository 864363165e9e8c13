// What a solver minimises, and what it returns.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/backend.h"
#include "core/stopwatch.h"
#include "fastlogit/solver.h"
#include "solver/watch.h"

namespace fastlogit {

struct Evaluation {
  double value = 0;
  std::vector<double>
      gradient;  ///< Without the L1 term. By an intercept that is not fitted it is 0.

  [[nodiscard]] bool finite() const;
};

/// Σ weight · loss + l2/2 · ‖w‖² + l1 · ‖w‖₁, where w leaves out the intercepts.
struct Objective {
  Loss loss = Loss::logistic;
  double l2 = 0;
  bool fit_intercept = true;
  double l1 = 0;
  Index classes = 1;  ///< The models that it takes: one, or one for each class of a softmax.

  [[nodiscard]] double penalty(std::span<const double> coefficients) const;

  /// One pass.
  Evaluation evaluate(Backend& backend, std::span<const double> coefficients,
                      std::span<const double> shift = {}) const;
};

/// The objective by iteration. When it fills up it drops every second point.
class History {
 public:
  void add(Index iteration, double value);
  [[nodiscard]] std::vector<std::pair<double, double>> points() const;
  void keep(Archive& archive) { archive(points_, last_, stride_); }

 private:
  std::vector<std::pair<double, double>> points_;
  std::pair<double, double> last_;
  Index stride_ = 1;
};

struct FitRequest {
  Backend& backend;
  std::span<const ColumnSummary> columns;
  Objective objective;
  SolverOptions options;
  std::vector<double> start;
  ProgressCallback progress;
  Stopwatch clock = {};
  History* history = nullptr;
  bool standard_errors = false;
  std::shared_ptr<Watch> watch = std::make_shared<Watch>();

  /// Counts a pass that is about to be made, unless the fit is to stop.
  void start_pass(double& passes) const {
    watch->check();
    ++passes;
    ++watch->passes;
  }

  /// Iteration 0 is the start, and goes to the history alone.
  void report(Index iteration, std::optional<double> value, std::optional<double> gap = {}) const {
    watch->iterations = iteration;
    if (history != nullptr && value) history->add(iteration, *value);
    if (progress && iteration > 0) progress({iteration, value, gap, clock.seconds()});
  }
};

struct Fit {
  Status status = Status::steps_done;
  std::string message;
  std::vector<double> coefficients;
  double objective = 0;
  std::optional<double> step;
  Index iterations = 0;
  double passes = 0;
  std::optional<double> gap;
  std::string curvature;
  std::vector<Index> constant;  ///< These three hold features' positions.
  std::vector<Index> redundant;
  std::vector<Index> separating;
  /// The rest come with standard errors; FitEvidence describes them.
  double null_loss = 0;
  double weight = 0;
  std::vector<double> unit_errors;
  std::vector<std::string> notes;
};

}  // namespace fastlogit
