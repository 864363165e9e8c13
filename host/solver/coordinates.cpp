#include "solver/coordinates.h"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.h"

namespace fastlogit {

Coordinates::Coordinates(const FitRequest& request, const NullModel& null)
    : shift_(Vector::Zero(request.backend.features() + 1)),
      scale_(shift_),
      spread_(shift_),
      reach_(shift_) {
  const bool centred = request.objective.fit_intercept;
  if (!centred) means_ = shift_;
  scale_[0] = spread_[0] = reach_[0] = centred ? 1 : 0;
  // A column that the penalty outweighs is scaled by the penalty, so it counts for little in
  // samples.
  const double penalty = request.objective.l2 / (null.curvature * null.weights.total);
  // Only a penalised fit admits columns below the magnitude limit, whose scale could overflow.
  const bool is_penalised = request.objective.l1 > 0 || request.objective.l2 > 0;
  const double max_scale = is_penalised ? get_max_magnitude(request.backend.precision()) : HUGE_VAL;
  for (Index k = 1; k < size(); ++k) {
    const ColumnSummary& column = request.columns[k - 1];
    if (centred ? column.minimum == column.maximum : column.largest_magnitude() == 0) continue;
    if (centred) {
      shift_[k] = with_type(request.backend.precision(), [&]<class T>(T /*zero*/) -> double {
        return static_cast<T>(column.mean);
      });
    }
    const double mean_square = column.variance + std::pow(column.mean - shift_[k], 2);
    scale_[k] = std::min(1 / std::sqrt(mean_square + penalty), max_scale);
    spread_[k] = mean_square * scale_[k] * scale_[k];
    reach_[k] = std::max(column.maximum - shift_[k], shift_[k] - column.minimum) * scale_[k];
    if (!centred) means_[k] = column.mean * scale_[k];
    // An offset of four deviations costs an unshifted pass two bits.
    shifts_passes_ = shifts_passes_ || shift_[k] * shift_[k] > 16 * mean_square;
  }
  shifts_passes_ = shifts_passes_ && !request.backend.is_sparse();
  if (request.objective.l1 == 0) level_spread(request, penalty);
}

// With more columns in play than rows, most directions have only the penalty's curvature. The
// optimum has no part in them, and nor do gradients, so steps keep out of them if all columns are
// scaled alike. The level is a typical eigenvalue: Σ min(variance, level) / rows.
void Coordinates::level_spread(const FitRequest& request, double penalty) {
  constexpr double kOutlying = 30;
  const Index rows = request.backend.rows();
  if (size() <= rows) return;
  Eigen::ArrayXd variances(size() - 1);
  for (Index k = 1; k < size(); ++k) variances[k - 1] = request.columns[k - 1].variance;
  // Sparse columns differ so widely that their own scales serve better, unless the penalty is
  // faint.
  if ((variances > (request.backend.is_sparse() ? 30 : 1) * penalty).count() <= rows) return;

  double level = variances.sum() / static_cast<double>(rows);
  for (int round = 0; round < 30; ++round)
    level = variances.min(level).sum() / static_cast<double>(rows);
  levelled_ = spread_;
  levelled_.tail(size() - 1) =
      (variances / kOutlying).max(level) * scale_.tail(size() - 1).array().square();
  if (means_.size() > 0) levelled_ += means_.cwiseAbs2();
}

void Coordinates::fix_at_zero(Index k) { scale_[k] = spread_[k] = reach_[k] = 0; }

std::vector<double> Coordinates::to_model(const Vector& u, bool shifted) const {
  const Index features = size() - 1;
  std::vector<double> models(u.size());
  for (Index first = 0; first < u.size(); first += size()) {
    auto weights = Vector::Map(&models[first], features);
    // Adding 0 turns -0 into 0.
    weights = u.segment(first + 1, features).cwiseProduct(scale_.tail(features)).array() + 0.0;
    models[first + features] =
        u[first] * scale_[0] - (shifted ? 0 : shift_.tail(features).dot(weights)) + 0.0;
  }
  return models;
}

Vector Coordinates::from_model(std::span<const double> coefficients) const {
  Vector u = Vector::Zero(std::ssize(coefficients));
  for (Index first = 0; first < u.size(); first += size()) {
    double intercept = coefficients[first + size() - 1];
    for (Index k = 1; k < size(); ++k) {
      if (is_free(k)) u[first + k] = coefficients[first + k - 1] / scale_[k];
      intercept += shift_[k] * coefficients[first + k - 1];
    }
    u[first] = intercept * scale_[0];
  }
  return u;
}

Vector Coordinates::from_gradient(const PassSums& sums, bool shifted) const {
  const Index features = size() - 1;
  Vector all(sums.models() * size());
  for (Index k = 0; k < sums.models(); ++k) {
    const double errors = sums.gradient(k).back();
    all[k * size()] = errors * scale_[0];
    all.segment(k * size() + 1, features) = (Vector::Map(sums.gradient(k).data(), features) -
                                             (shifted ? 0 : errors) * shift_.tail(features))
                                                .cwiseProduct(scale_.tail(features));
  }
  return all;
}

Matrix Coordinates::from_hessian(std::span<const double> hessian) const {
  const Index features = size() - 1;
  const auto lower = Matrix::Map(hessian.data(), size(), size()).transpose();
  Matrix matrix = Matrix::Zero(size(), size());
  matrix.bottomRightCorner(features, features) = lower.topLeftCorner(features, features);
  matrix.col(0) << lower(features, features), lower.row(features).head(features).transpose();
  matrix.col(0) *= scale_[0];
  return matrix;
}

Vector Coordinates::lasso(double l1) const {
  Vector slopes = l1 * scale_;
  slopes[0] = 0;
  return slopes;
}

Vector Coordinates::ridge(double l2) const {
  Vector diagonal = (l2 * scale_).cwiseProduct(scale_);
  diagonal[0] = 0;
  return diagonal;
}

}  // namespace fastlogit
