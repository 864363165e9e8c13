// The textbook formulas, one row at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "core/row_sample.h"

namespace fastlogit::reference {

/// A Problem in float64, with a column of ones after the features for the intercept.
struct Rows {
  Problem problem;
  std::span<const double> shift;

  [[nodiscard]] double x(Index row, Index column) const {
    if (column == problem.x.columns) return 1;
    return problem.x.at(row, column) - (shift.empty() ? 0 : shift[column]);
  }

  /// Calls `visit(column, value)` for each column that may not be 0, the intercept's too.
  template <class Visit>
  void for_each(Index row, const Visit& visit) const {
    const MatrixView& all = problem.x;
    if (all.is_sparse() && shift.empty()) {
      for (Index at = all.row_starts[row]; at < all.row_starts[row + 1]; ++at)
        visit(all.indices[at], all.element(at));
    } else {
      for (Index j = 0; j < all.columns; ++j) visit(j, x(row, j));
    }
    visit(all.columns, 1.0);
  }

  [[nodiscard]] double label(Index row) const { return element(problem.labels, row); }
  [[nodiscard]] double weight(Index row, FoldRows folds = FoldRows::all, Index fold = 0) const {
    if (folds != FoldRows::all &&
        (element(problem.folds, row) == static_cast<double>(fold)) != (folds == FoldRows::own))
      return 0;
    return problem.row_weights == nullptr ? 1 : element(problem.row_weights, row);
  }

  /// One for each of the models.
  [[nodiscard]] std::vector<double> margins(Index row, std::span<const double> models) const {
    const Index size = problem.x.columns + 1;
    std::vector<double> z(models.size() / size);
    for (Index k = 0; k < std::ssize(z); ++k) {
      for_each(row, [&](Index j, double value) { z[k] += value * models[k * size + j]; });
    }
    return z;
  }

  [[nodiscard]] std::vector<double> standardised(Index row, std::span<const double> scale) const {
    std::vector<double> a(scale.size() + 1, 1);
    for (Index j = 0; j < std::ssize(scale); ++j) a[j] = x(row, j) * scale[j];
    return a;
  }

 private:
  [[nodiscard]] double element(const void* vector, Index row) const {
    return as_column(problem, vector).at(row, 0);
  }
};

/// log(1 + exp(z)). From 40 up it equals z in float64, and exp would in time overflow.
inline double softplus(double z) { return z > 40 ? z : std::log1p(std::exp(z)); }

/// The log-odds against class k: log Σ exp(zₗ - zₖ), over the other classes.
inline double odds_against(std::span<const double> z, Index k) {
  double top = -HUGE_VAL;
  for (Index l = 0; l < std::ssize(z); ++l) top = l == k ? top : std::max(top, z[l]);
  double sum = 0;
  for (Index l = 0; l < std::ssize(z); ++l) sum += l == k ? 0 : std::exp(z[l] - top);
  return top - z[k] + std::log(sum);
}

/// `z` is one margin, or one for each of three or more classes.
inline double loss_at(Loss loss, std::span<const double> z, double y) {
  if (loss == Loss::squared) return 0.5 * (z[0] - y) * (z[0] - y);
  if (z.size() > 1) return softplus(odds_against(z, static_cast<Index>(y)));
  return y == 1 ? softplus(-z[0]) : softplus(z[0]);
}

/// The derivatives of `loss_at` by each z.
inline std::vector<double> errors_at(Loss loss, std::span<const double> z, double y) {
  if (loss == Loss::squared) return {z[0] - y};
  if (z.size() == 1) return {y == 1 ? -1 / (1 + std::exp(z[0])) : 1 / (1 + std::exp(-z[0]))};
  const auto label = static_cast<Index>(y);
  const auto best = std::ranges::max_element(z);
  const double log_sum = softplus(odds_against(z, best - z.begin()));
  std::vector<double> errors(z.size());
  for (std::size_t k = 0; k < z.size(); ++k) errors[k] = std::exp(z[k] - *best - log_sum);
  errors[label] = -1 / (1 + std::exp(-odds_against(z, label)));
  return errors;
}

/// The second derivative of `loss_at` by a single margin.
inline double curvature_at(Loss loss, double z) {
  return loss == Loss::squared ? 1 : 1 / (2 + 2 * std::cosh(z));
}

}  // namespace fastlogit::reference
