#include "solver/gap_check.h"

namespace fastlogit {
namespace {

/// The bound below exceeds the true gap by about the loss's curvature over the penalty's, which is
/// under this for columns of unit scale. Columns that nearly cancel give 1e10 and more.
constexpr double kMaxBoundRatio = 1e6;

/// The same allowance for (subgradient / L1 weight)², over the relative gap. At the default
/// tolerance it lets no subgradient exceed the L1 weight.
constexpr double kMaxViolationRatio = 1e10;

/// The subgradient of least magnitude, with a column for each model. It is 0 at the optimum.
Matrix compute_min_subgradient(const Surface& surface, const Point& point) {
  const Coordinates& coordinates = surface.coordinates;
  const Index feature_count = coordinates.size() - 1;
  // An outlier drags its column's mean far from the other rows, and centring then multiplies the
  // rounding of the intercept's gradient. So a column that needs no centring is taken without it.
  const Eigen::ArrayXd offsets = Eigen::ArrayXd::Map(coordinates.shift().data(), feature_count) *
                                 Eigen::ArrayXd::Map(coordinates.scale().data(), feature_count);
  Matrix uncentred = coordinates.models_in(point.gradient);
  uncentred.bottomRows(feature_count).noalias() +=
      Vector((offsets.abs() < 1).select(offsets, 0)) * uncentred.row(0);
  if (!surface.has_l1()) return uncentred;
  const auto gradient = uncentred.array();
  const auto parameters = coordinates.models_in(point.u).array();
  const auto l1_weights = surface.lasso.replicate(1, parameters.cols()).array();
  return (parameters != 0)
      .select(gradient + l1_weights * parameters.sign(), (gradient.abs() - l1_weights).max(0));
}

Vector invert_positive(const Vector& values) {
  return (values.array() > 0).select(values.array().inverse(), 0);
}

}  // namespace

double compute_gradient_excess(const Surface& surface, const Preconditioner& preconditioner,
                               const Descent& descent, double target) {
  if (!surface.is_penalised()) return 0;  // The test for separation examines long steps.
  const bool is_model_valid = preconditioner.form() != Preconditioner::Form::diagonal &&
                              (surface.loss == Loss::squared || !descent.is_step_long());
  const bool is_damped =
      surface.has_l1() && preconditioner.get_min_relative_pivot() < kProximalDamping;
  if (is_model_valid && !is_damped) return 0;

  const Point& point = descent.at();
  Vector squares = compute_min_subgradient(surface, point).rowwise().squaredNorm();
  if (is_damped) {
    // Once an outlier's curvature has vanished, its centred column is nearly the intercept's, and a
    // damped step barely moves it. Only the gradient can judge such a column, so it is judged
    // strictly.
    constexpr double kStrictness = 1e6;
    const auto is_outlier_column = surface.coordinates.reach().array().square() >
                                   static_cast<double>(surface.backend.rows()) / 2;
    squares =
        is_outlier_column.select(kStrictness * squares, (is_model_valid ? 0.0 : 1.0) * squares);
  }
  if (surface.ridge.isZero(0)) {
    const double violation =
        squares.cwiseProduct(invert_positive(surface.lasso.cwiseAbs2())).maxCoeff();
    return violation / (kMaxViolationRatio * target / point.value);
  }
  // An L2 weight λ makes the objective λ-strongly convex in the weights, so gap ≤ ‖g‖² / 2λ.
  return squares.dot(invert_positive(surface.ridge)) / 2 / (kMaxBoundRatio * target);
}

}  // namespace fastlogit
