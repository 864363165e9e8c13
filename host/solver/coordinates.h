// The default solver works in standardised coordinates u, where a row's margin is
//   z = u₀ + Σ uⱼ·scaleⱼ·(xⱼ - shiftⱼ).
// This is a change of variables: X and the objective stay as they are.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "solver/null_model.h"

namespace fastlogit {

using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

class Coordinates {
 public:
  /// Columns that cannot move a margin start out fixed at 0.
  Coordinates(const FitRequest& request, const NullModel& null);

  /// Of one model. A vector may hold several, one after another.
  [[nodiscard]] Index size() const { return scale_.size(); }
  /// A column for each model.
  [[nodiscard]] Eigen::Map<Matrix> models_in(Vector& u) const {
    return {u.data(), size(), u.size() / size()};
  }
  [[nodiscard]] Eigen::Map<const Matrix> models_in(const Vector& u) const {
    return {u.data(), size(), u.size() / size()};
  }
  [[nodiscard]] bool is_free(Index k) const { return scale_[k] != 0; }
  void fix_at_zero(Index k);

  /// Whether passes need the shift. It costs them time, and small offsets cost little accuracy.
  [[nodiscard]] bool shifts_passes() const { return shifts_passes_; }
  [[nodiscard]] std::span<const double> shift() const {
    return {shift_.data() + 1, shift_.data() + size()};
  }
  [[nodiscard]] std::span<const double> scale() const {
    return {scale_.data() + 1, scale_.data() + size()};
  }

  /// Weights and then the intercept, for rows that are `shifted` or are as they lie in X.
  [[nodiscard]] std::vector<double> to_model(const Vector& u, bool shifted) const;
  [[nodiscard]] Vector from_model(std::span<const double> coefficients) const;
  [[nodiscard]] Vector from_gradient(const PassSums& sums, bool shifted) const;
  /// From Backend::hessian, whose intercept comes last. Only the lower triangle is set.
  [[nodiscard]] Matrix from_hessian(std::span<const double> hessian) const;

  /// The penalty's second derivative by each coordinate.
  [[nodiscard]] Vector ridge(double l2) const;
  /// The L1 term's slope by each coordinate.
  [[nodiscard]] Vector lasso(double l1) const;
  /// The mean square of each standardised column.
  [[nodiscard]] const Vector& spread() const { return spread_; }
  /// What a diagonal preconditioner should take for it.
  [[nodiscard]] const Vector& levelled_spread() const {
    return levelled_.size() > 0 ? levelled_ : spread_;
  }
  /// The mean of each, which is empty if the columns are centred.
  [[nodiscard]] const Vector& means() const { return means_; }
  /// The most that a unit of each coordinate moves any row's margin.
  [[nodiscard]] const Vector& reach() const { return reach_; }

 private:
  void level_spread(const FitRequest& request, double penalty);

  Vector shift_;
  Vector scale_;
  Vector spread_;
  Vector levelled_;
  Vector reach_;
  Vector means_;
  bool shifts_passes_ = false;
};

}  // namespace fastlogit
