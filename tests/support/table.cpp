#include "support/table.h"

#include <cmath>

#include "core/arithmetic.h"
#include "core/row_sample.h"
#include "reference/reference_backend.h"
#include "table/model_check.h"

namespace fastlogit {
namespace {

/// Gaussian elimination on a symmetric matrix given by its lower triangle. An unknown whose pivot
/// vanishes is 0.
std::vector<double> solve_symmetric(std::vector<double> lower, std::vector<double> right) {
  const Index size = std::ssize(right);
  const std::vector<double> original = lower;
  for (Index k = 0; k < size; ++k) {
    double& pivot = lower[k * size + k];
    if (!(pivot > 1e-13 * original[k * size + k])) pivot = HUGE_VAL;
    for (Index i = k + 1; i < size; ++i) {
      const double factor = lower[i * size + k] / pivot;
      right[i] -= factor * right[k];
      for (Index j = k + 1; j <= i; ++j) lower[i * size + j] -= factor * lower[j * size + k];
    }
  }
  for (Index k = size - 1; k >= 0; --k) {
    for (Index i = k + 1; i < size; ++i) right[k] -= lower[i * size + k] * right[i];
    right[k] /= lower[k * size + k];
  }
  return right;
}

}  // namespace

Table::Table(const Dataset& data) {
  for (Index i = 0; i < data.x.rows; ++i) {
    std::vector<double> row(data.x.columns);
    for (Index j = 0; j < data.x.columns; ++j) row[j] = data.x.at(i, j);
    add(std::move(row), as_column({data.x}, data.labels).at(i, 0));
  }
}

void Table::add(std::vector<double> features, double label) {
  rows.push_back(std::move(features));
  labels.push_back(label);
}

Dataset Table::dataset(Precision precision, Loss loss) const {
  return with_type(precision, [&]<class T>(T /*zero*/) {
    const auto x = std::make_shared<std::vector<T>>();
    for (const auto& row : rows) x->insert(x->end(), row.begin(), row.end());
    Dataset data = Dataset::borrow(MatrixView::of(x->data(), std::ssize(rows), std::ssize(rows[0])),
                                   MatrixView::of(labels.data(), std::ssize(rows), 1), loss);
    data.storage.push_back(x);
    return data;
  });
}

std::vector<double> weights_of(const TrainResult& result) {
  return flat_coefficients(result.model.value());
}

double gap_by_newton(const Dataset& data, const Objective& objective, std::vector<double> model) {
  const auto reference = open_reference_backend({data.x, data.labels});
  const Index size = std::ssize(model);
  std::vector<double> shift(size - 1);
  const std::vector<double> scale(size - 1, 1);
  for (Index j = 0; j + 1 < size && objective.fit_intercept; ++j) {
    shift[j] = data.x.at(0, j);
    model.back() += shift[j] * model[j];
  }
  Evaluation at = objective.evaluate(*reference, model, shift);
  const double first = at.value;
  for (int iteration = 0; iteration < 3; ++iteration) {
    std::vector<double> hessian =
        reference->hessian({objective.loss, model, shift, scale}, Precision::float64);
    for (Index j = 0; j + 1 < size; ++j) hessian[j * size + j] += objective.l2;
    if (!objective.fit_intercept) std::fill(hessian.end() - size, hessian.end(), 0);
    const std::vector<double> step = solve_symmetric(hessian, at.gradient);
    for (int halvings = 0; halvings < 8; ++halvings) {
      std::vector<double> trial = model;
      for (Index j = 0; j < size; ++j) trial[j] -= std::ldexp(step[j], -halvings);
      const Evaluation there = objective.evaluate(*reference, trial, shift);
      if (!(there.value <= at.value)) continue;
      at = there;
      model = trial;
      break;
    }
    if (at.value > first * (1 - 1e-11)) break;
  }
  return first / at.value - 1;
}

}  // namespace fastlogit
