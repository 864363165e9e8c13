#include "solver/degeneracy.h"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.h"
#include "solver/cholesky.h"

namespace fastlogit {
namespace {

/// Float64 sums find 1 - R² to about 1e-15 times the size of the combination.
constexpr double kLeastShare = 1e-13;

/// Checks a direction on every row, in float64.
bool separates(const Surface& surface, const Vector& direction) {
  const std::vector<double> models = surface.coordinates.to_model(direction, false);
  const Index classes = surface.classes;
  double best = 0;
  double worst = 0;
  surface.counter.add(surface.backend.rows());
  surface.backend.for_each_part([&](Backend& part) {
    const std::vector<double> labels = part.labels();
    std::vector<double> margins(part.rows() * classes);
    part.margins(models, margins);
    for (Index at = 0; at < std::ssize(margins); ++at) {
      const auto label = static_cast<Index>(labels[at / classes]);
      const double gain = classes > 1  ? margins[at - at % classes + label] - margins[at]
                          : label == 1 ? margins[at]
                                       : -margins[at];
      best = std::max(best, gain);
      worst = std::min(worst, gain);
    }
  });
  best = surface.backend.cluster().combined(Combine::maximum, best);
  worst = surface.backend.cluster().combined(Combine::minimum, worst);
  const double intercept = Matrix::Map(models.data(), surface.coordinates.size(), classes)
                               .bottomRows(1)
                               .cwiseAbs()
                               .maxCoeff();
  // Rows on the boundary miss 0 by the rounding of the direction and of their own margins.
  return best > 1 && -worst <= 1e-10 * best + 1e-14 * intercept;
}

/// The projection of u may keep so much of the finite fit that it lowers some separated row. But
/// within the null space those rows are completely separable, so Newton's method from 0 finds a
/// direction.
std::optional<Vector> separate_within(const Surface& surface, const Cholesky& factor) {
  constexpr int kMostSteps = 25;
  const Index size = surface.group_size();
  Matrix basis(size, std::ssize(factor.dependent()));
  for (Index k = 0; k < basis.cols(); ++k)
    basis.col(k) = factor.null_vector(Vector::Unit(size, factor.dependent()[k]));
  Point at = surface.evaluate(Vector::Zero(size));
  for (int step = 0; step < kMostSteps; ++step) {
    const Matrix hessian = surface.with_ridge(surface.hessian(at.u, Precision::float64));
    Matrix within = basis.transpose() * (hessian.selfadjointView<Eigen::Lower>() * basis);
    const Vector floors =
        1e-9 * within.diagonal().array().abs() + 1e-12 * surface.null.weights.least;
    Vector move =
        -basis * Cholesky(std::move(within), floors).solve(basis.transpose() * at.gradient);
    Point next = surface.evaluate(at.u + move);
    for (int halvings = 0; halvings < 10 && !(next.gradient.dot(move) < 0 || next.value < at.value);
         ++halvings) {
      next = surface.evaluate(at.u + (move /= 2));
    }
    if (separates(surface, next.u)) return next.u;
    // Rows that are being separated give up a share of their loss at each step.
    if (!(-at.gradient.dot(move) > 1e-3 * surface.null.weights.least)) break;
    at = std::move(next);
  }
  return std::nullopt;
}

}  // namespace

std::vector<Index> find_redundant(const Surface& surface, Backend* sample,
                                  std::span<const ColumnSummary> columns) {
  const Coordinates& coordinates = surface.coordinates;
  const bool single = surface.backend.precision() == Precision::float32;
  // A stored value is rounded in proportion to its size, offset included. And float32 passes cannot
  // follow a combination that is weaker than 1e-10.
  Vector shares = Vector::Constant(coordinates.size(), single ? 1e-10 : kLeastShare);
  for (Index k = 1; k < coordinates.size(); ++k) {
    const double rounding =
        2 * epsilon_of(surface.backend.precision()) * coordinates.scale()[k - 1];
    shares[k] = std::clamp(rounding * rounding * columns[k - 1].mean_square(), shares[k], 1e-3);
  }
  const auto dependent_in = [&](Backend& rows) {
    Matrix gram = surface.with_ridge(surface.on(rows).gram(Precision::float64));
    const Vector floors = shares.cwiseProduct(gram.diagonal());
    return Cholesky(std::move(gram), floors).dependent();
  };
  if (sample != nullptr && dependent_in(*sample).empty()) return {};
  return dependent_in(surface.backend);
}

// Far along such a direction the separated rows have no curvature, so the Hessian is that of the
// other rows, and the direction lies in its null space. Projecting u on that space removes the
// finite part of the fit. Multiples of u take the curvature from rows that are not yet so far out.
std::vector<Index> find_separating(const Surface& surface, const Vector& u) {
  for (const double multiple : {2.0, 4.0, 1.0, 8.0}) {
    Matrix hessian = surface.with_ridge(surface.hessian(multiple * u, Precision::float64));
    const Vector floors =
        kLeastShare * (hessian.diagonal().array() + 1e-3 * hessian.diagonal().maxCoeff());
    const Cholesky factor(std::move(hessian), floors);
    if (factor.dependent().empty()) continue;
    std::optional<Vector> direction = factor.null_vector(u);
    if (!separates(surface, *direction)) direction = separate_within(surface, factor);
    if (!direction) continue;
    const Vector effect = surface.coordinates.models_in(*direction)
                              .cwiseAbs()
                              .rowwise()
                              .maxCoeff()
                              .cwiseProduct(surface.coordinates.reach());
    std::vector<Index> moved;
    for (Index k = 1; k < effect.size(); ++k) {
      if (effect[k] > 1e-6 * effect.maxCoeff()) moved.push_back(k);
    }
    return moved;
  }
  return {};
}

}  // namespace fastlogit
