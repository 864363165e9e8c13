#include "solver/surface.h"

#include <algorithm>

namespace fastlogit {

Surface::Surface(Backend& rows, const Coordinates& standard, const NullModel& null_model,
                 const Objective& objective, Index folds, PassCounter& passes)
    : backend(rows),
      coordinates(standard),
      null(null_model),
      loss(objective.loss),
      classes(objective.classes),
      copies(folds),
      counter(passes) {
  set_penalty(objective);
}

void Surface::set_penalty(const Objective& objective) {
  ridge = coordinates.ridge(objective.l2);
  lasso = objective.l1 > 0 ? coordinates.lasso(objective.l1) : Vector();
}

Surface Surface::on(Backend& rows) const {
  Surface other(rows, coordinates, null, {.loss = loss, .classes = classes}, 1, counter);
  other.ridge = ridge;
  other.lasso = lasso;
  return other;
}

PassSums Surface::pass(const Vector& u, FoldRows folds) const {
  const bool shifted = coordinates.shifts_passes();
  counter.add(backend.rows());
  return backend.evaluate({loss, coordinates.to_model(u, shifted),
                           shifted ? coordinates.shift() : std::span<const double>(), classes,
                           folds});
}

Point Surface::evaluate(Vector u) const {
  const PassSums sums = pass(u, copies > 1 ? FoldRows::others : FoldRows::all);
  Point at{.u = std::move(u),
           .gradient = coordinates.from_gradient(sums, coordinates.shifts_passes())};
  for (Index k = 0; k < sums.models(); k += classes) at.value = at.loss += sums.loss(k);
  add_penalty(at);
  return at;
}

void Surface::add_penalty(Point& at, double sign) const {
  const auto models = coordinates.models_in(at.u);
  at.kinked = 0;
  at.value = at.loss;
  for (Index k = 0; k < models.cols(); ++k) {
    coordinates.models_in(at.gradient).col(k) += sign * ridge.cwiseProduct(models.col(k));
    if (sign < 0) continue;
    at.value += ridge.cwiseProduct(models.col(k)).dot(models.col(k)) / 2;
    if (has_l1()) at.kinked += lasso.dot(models.col(k).cwiseAbs());
  }
  at.value += at.kinked;
}

double Surface::l1_change(const Vector& u, const Vector& step) const {
  if (!has_l1()) return 0;
  // Where the sign holds, the change is ±step, which a difference of sizes would round.
  const auto from = u.array();
  const Vector changes =
      (from * (from + step.array()) > 0)
          .select(from.sign() * step.array(), (from + step.array()).abs() - from.abs());
  return (lasso.transpose() * coordinates.models_in(changes)).sum();
}

void Surface::centre_classes(Vector& u) const {
  for (Index first = 0; classes > 1 && first * coordinates.size() < u.size(); first += classes) {
    auto models = coordinates.models_in(u);
    // The L1 term would notice a shift of the weights, but not of the intercepts.
    auto group = models.block(0, first, has_l1() ? 1 : models.rows(), classes);
    group.colwise() -= Vector(group.rowwise().mean());
  }
}

Matrix Surface::with_ridge(Matrix matrix) const {
  for (Index k = 0; k < matrix.rows(); ++k) {
    const Index j = k % coordinates.size();
    matrix(k, k) = coordinates.is_free(j) ? matrix(k, k) + ridge[j] : 1;
  }
  return matrix;
}

}  // namespace fastlogit
