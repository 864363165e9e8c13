#pragma once

#include <vector>

#include "solver/coordinates.h"

namespace fastlogit {

/// A Cholesky factor of a matrix that may be singular. Columns are taken in order, so of several
/// that are collinear it is the later that are found to depend on the earlier. Eigen's LLT stops at
/// the first such column, and its LDLT reorders them.
class Cholesky {
 public:
  Cholesky() = default;
  /// Reads the lower triangle. Column k is dependent if its pivot is at most `floors[k]`; it is
  /// then cut loose from the later columns.
  Cholesky(Matrix matrix, const Vector& floors);

  [[nodiscard]] const std::vector<Index>& dependent() const { return dependent_; }
  /// The least pivot as a share of its diagonal entry: 1 - R² of that column on those before it.
  [[nodiscard]] double least_share() const { return least_share_; }

  [[nodiscard]] Vector pivots() const { return factor_.diagonal().cwiseAbs2(); }

  /// Solves with each dependent column's pivot raised to its floor.
  [[nodiscard]] Vector solve(const Vector& right) const;

  /// L⁻¹·right
  [[nodiscard]] Matrix solve_lower(const Matrix& right) const;

  /// The vector in the matrix's null space that agrees with `u` on the dependent columns.
  [[nodiscard]] Vector null_vector(const Vector& u) const;

  void keep(Archive& archive) { archive(factor_, dependent_, least_share_); }

 private:
  Matrix factor_;
  std::vector<Index> dependent_;
  double least_share_ = 1;
};

}  // namespace fastlogit
