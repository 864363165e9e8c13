#include "solver/cholesky.h"

#include <algorithm>
#include <cmath>

namespace fastlogit {

Cholesky::Cholesky(Matrix matrix, const Vector& floors) : factor_(std::move(matrix)) {
  constexpr Index kPanel = 32;
  const Index size = factor_.rows();
  const Vector diagonal = factor_.diagonal();
  for (Index first = 0; first < size; first += kPanel) {
    // One product takes all earlier panels out of this one; then its columns go one by one.
    const Index width = std::min(kPanel, size - first);
    const auto done = factor_.bottomLeftCorner(size - first, first);
    factor_.block(first, first, size - first, width).noalias() -=
        done * done.topRows(width).transpose();
    for (Index k = first; k < first + width; ++k) {
      auto column = factor_.col(k).tail(size - k);
      const auto before = factor_.block(k, first, size - k, k - first);
      column.noalias() -= before * before.row(0).transpose();
      const double pivot = column[0];
      least_share_ = std::min(least_share_, pivot > 0 ? pivot / diagonal[k] : 0);
      if (pivot > floors[k]) {
        column /= std::sqrt(pivot);
      } else {
        column.setZero();
        column[0] = std::sqrt(floors[k]);
        dependent_.push_back(k);
      }
    }
  }
}

Vector Cholesky::solve(const Vector& right) const {
  const auto lower = factor_.triangularView<Eigen::Lower>();
  return lower.transpose().solve(lower.solve(right));
}

Matrix Cholesky::solve_lower(const Matrix& right) const {
  return factor_.triangularView<Eigen::Lower>().solve(right);
}

Vector Cholesky::null_vector(const Vector& u) const {
  // Lᵀ·v is 0 at the independent columns. A dependent column of L holds nothing but its diagonal.
  Vector right = Vector::Zero(u.size());
  for (const Index k : dependent_) right[k] = factor_(k, k) * u[k];
  return factor_.triangularView<Eigen::Lower>().transpose().solve(right);
}

}  // namespace fastlogit
