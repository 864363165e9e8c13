#pragma once

#include "solver/coordinates.h"

namespace fastlogit {

struct Point {
  Vector u;
  double loss = 0;
  double value = 0;   ///< With the penalty.
  Vector gradient;    ///< Of all but the L1 term.
  double kinked = 0;  ///< The L1 term.

  void keep(Archive& archive) { archive(u, loss, value, gradient, kinked); }
};

/// Counts reads of rows, in passes over the whole matrix. A fit can be stopped at each.
struct PassCounter {
  Index all_rows;
  Watch& watch;
  double passes = 0;

  void add(Index rows) {
    const double share = static_cast<double>(rows) / static_cast<double>(all_rows);
    watch.check();
    passes += share;
    watch.passes += share;
  }
};

/// The objective in standardised coordinates, on all rows or on a weighted sample of them.
///
/// A point holds `copies` groups of `classes` models. Several copies are the folds of a
/// cross-validation: each leaves out its own fold, and the objective is the sum of theirs. So one
/// descent fits them all, and they share each pass.
struct Surface {
  Surface(Backend& rows, const Coordinates& standard, const NullModel& null_model,
          const Objective& objective, Index folds, PassCounter& passes);

  void set_penalty(const Objective& objective);
  /// One copy, on other rows.
  [[nodiscard]] Surface on(Backend& rows) const;

  [[nodiscard]] Index group_size() const { return classes * coordinates.size(); }
  [[nodiscard]] bool has_l1() const { return lasso.size() > 0; }
  [[nodiscard]] bool is_penalised() const { return has_l1() || !ridge.isZero(0); }
  /// The share of the rows that each copy sees.
  [[nodiscard]] double share_seen() const {
    return copies == 1 ? 1 : 1 - 1 / static_cast<double>(copies);
  }
  [[nodiscard]] double mean_loss(const Point& at) const {
    return at.loss / (null.weights.total * share_seen() * static_cast<double>(copies));
  }

  [[nodiscard]] PassSums pass(const Vector& u, FoldRows folds) const;
  [[nodiscard]] Point evaluate(Vector u) const;
  /// Adds `sign` times the penalty to a point's value and gradient.
  void add_penalty(Point& at, double sign = 1) const;
  /// How much the L1 term grows from `u` to `u + step`.
  [[nodiscard]] double l1_change(const Vector& u, const Vector& step) const;

  /// Subtracts from each class the mean over the classes. That changes no probability.
  void centre_classes(Vector& u) const;

  /// These give lower triangles, without the penalty. The first is the Hessian of the squared loss,
  /// for one model. The second is the loss's, for one group, on all rows or on those outside one
  /// fold.
  [[nodiscard]] Matrix gram(Precision products) const;
  [[nodiscard]] Matrix hessian(const Vector& group, Precision products,
                               std::optional<Index> fold = {}) const;
  /// Adds the ridge, and a 1 on the diagonal for each fixed coordinate.
  [[nodiscard]] Matrix with_ridge(Matrix matrix) const;

  Backend& backend;
  const Coordinates& coordinates;
  const NullModel& null;
  Loss loss;
  Index classes;
  Index copies;
  Vector ridge;  ///< These two are for one model.
  Vector lasso;  ///< Empty without an L1 term.
  PassCounter& counter;
};

}  // namespace fastlogit
