#pragma once

#include "solver/descent.h"

namespace fastlogit {

/// What a fit to the optimum is made of, whether of one model or of the folds of a
/// cross-validation.
class Search {
 public:
  static constexpr double kDefaultTolerance = 1e-10;

  Search(const FitRequest& fit_request, Index folds, double usual_tolerance);
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  /// The given start, or else the fit to the sample; but never a point worse than the null model.
  Point starting_point();

  /// Starts the descent, with a fresh allowance of iterations.
  void start_at(Point start);

  /// Steps until the gap is within the tolerance. Returns false if something else ends it.
  bool converge();
  bool step(double gap);

  void keep(Archive& archive);

  [[nodiscard]] double relative_gap() const;
  [[nodiscard]] bool may_separate() const {
    return request.objective.loss == Loss::logistic && request.objective.l2 == 0 &&
           request.objective.l1 == 0;
  }
  [[nodiscard]] bool fully_separated() const;
  [[nodiscard]] std::string why_not_converged() const;

  const FitRequest& request;
  double tolerance;
  double most_passes;  ///< The columns' summary has already taken one.
  NullModel null;
  Coordinates coordinates;
  PassCounter counter;
  Surface surface;
  Preconditioner preconditioner;
  Descent descent;
  Index iterations = 0;

 private:
  [[nodiscard]] double target() const { return tolerance * descent.at().value + null.gap_floor; }
  /// As compute_gradient_excess, but 0 while the estimated gap is itself above the target.
  [[nodiscard]] double find_gradient_excess() const;
  [[nodiscard]] bool is_over_budget() const;
  [[nodiscard]] Point null_point(const Surface& on) const;
  Vector fit_sample();
  void offer(const Point& point) const;

  Index first_iteration_ = 0;
  /// Since the objective last fell or the gap last halved.
  struct {
    int steps = 0;
    double gap = 0;
    double value = 0;
  } idle_;
};

}  // namespace fastlogit
