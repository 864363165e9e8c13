// Coordinate descent finds which weights are 0, and conjugate gradients then settle the others,
// which coordinate descent alone does slowly if columns are correlated.
#include "solver/proximal.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace fastlogit {
namespace {

class Subproblem {
 public:
  Subproblem(const Surface& surface, const Preconditioner& preconditioner,
             const std::deque<StepPair>& pairs, const Point& at)
      : blocks_(preconditioner.matrices()), block_size_(surface.group_size()) {
    const Vector lasso = surface.lasso.replicate(surface.classes * surface.copies, 1);
    if (blocks_.empty()) {
      // Only weights that are in play can move, which on sparse data is a small share.
      const Vector diagonal = preconditioner.diagonal(at);
      Eigen::ArrayXd in_play =
          at.u.array().abs() + (at.gradient.array().abs() - lasso.array()).max(0);
      for (const StepPair& pair : pairs) in_play += pair.step.array().abs();
      for (Index k = 0; k < at.u.size(); ++k) {
        if (in_play[k] > 0 && diagonal[k] > 0) chosen_.push_back(k);
      }
      base_diagonal_ = diagonal(chosen_);
    } else {
      chosen_.resize(at.u.size());
      std::ranges::iota(chosen_, 0);
      base_diagonal_.resize(at.u.size());
      for (Index k = 0; k < at.u.size(); ++k) base_diagonal_[k] = column(k)[k % block_size_];
    }
    start_ = at.u(chosen_);
    lasso_ = lasso(chosen_);
    slope_ = at.gradient(chosen_);
    move_ = Vector::Zero(size());
    add_pairs(pairs);
    diagonal_ = (1 + kProximalDamping) * scale_ * base_diagonal_ +
                updates_.cwiseAbs2().transpose() * signs_;
    diagonal_ = diagonal_.cwiseMax(kProximalDamping * scale_ * base_diagonal_).cwiseMax(1e-200);
  }

  ProximalStep solve(Index all) {
    // A diagonal model is rough, so solving it finely would gain nothing.
    const int most_rounds = size() == 0 ? 0 : blocks_.empty() ? 6 : 100;
    for (int round = 0; round < most_rounds; ++round) {
      const double before = decrease_;
      const bool same_zeros = sweep();
      if ((settle() && same_zeros) || decrease_ - before < 1e-3 * before) break;
    }
    ProximalStep step{Vector::Zero(all), decrease_};
    for (Index k = 0; k < size(); ++k) step.direction[chosen_[k]] = move_[k];
    return step;
  }

 private:
  [[nodiscard]] Index size() const { return std::ssize(chosen_); }
  [[nodiscard]] Matrix::ConstColXpr column(Index k) const {
    return blocks_[k / block_size_ % blocks_.size()].col(k % block_size_);
  }

  /// to += amount · (column k of the preconditioner's own model)
  void add_base_column(Index k, double amount, Vector& to) const {
    if (!blocks_.empty())
      to.segment(k - k % block_size_, block_size_) += amount * scale_ * column(k);
    to[k] += amount * scale_ * base_diagonal_[k] *
             (blocks_.empty() ? 1 + kProximalDamping : kProximalDamping);
  }

  [[nodiscard]] Vector times(const Vector& vector) const {
    Vector product = updates_.transpose() * signs_.cwiseProduct(updates_ * vector);
    for (Index k = 0; k < size(); ++k) {
      if (vector[k] != 0) add_base_column(k, vector[k], product);
    }
    return product;
  }

  // Each update is B += y·yᵀ / sᵀy - B·s·sᵀ·B / sᵀ·B·s.
  void add_pairs(const std::deque<StepPair>& pairs) {
    updates_ = Matrix::Zero(2 * std::ssize(pairs), size());
    signs_ = Eigen::Vector2d(-1, 1).replicate(std::ssize(pairs), 1);
    if (pairs.empty() || size() == 0) return;
    const StepPair& last = pairs.back();
    const Vector last_step = last.step(chosen_);
    scale_ =
        blocks_.empty()
            ? last.change(chosen_).cwiseAbs2().cwiseQuotient(base_diagonal_).sum() / last.curvature
            : last.curvature / last_step.dot(times(last_step));
    if (!(scale_ > 0 && std::isfinite(scale_))) scale_ = 1;
    for (Index i = 0; i < std::ssize(pairs); ++i) {
      const Vector step = pairs[i].step(chosen_);
      const Vector pushed = times(step);
      if (!(step.dot(pushed) > 0)) continue;
      updates_.row(2 * i) = pushed / std::sqrt(step.dot(pushed));
      updates_.row(2 * i + 1) = pairs[i].change(chosen_) / std::sqrt(pairs[i].curvature);
    }
  }

  /// One round of coordinate descent. Returns whether the same weights are 0 as before.
  bool sweep() {
    Vector low_rank = Vector::Zero(updates_.rows());
    bool same_zeros = true;
    for (Index k = 0; k < size(); ++k) {
      const double slope = slope_[k] + updates_.col(k).dot(low_rank);
      const double weight = start_[k] + move_[k];
      const double free = weight - slope / diagonal_[k];
      const bool zero = std::abs(free) <= lasso_[k] / diagonal_[k];
      const double pull = std::copysign(lasso_[k], free);
      const double change = zero ? -weight : -(slope + pull) / diagonal_[k];
      if (change == 0) continue;
      same_zeros = same_zeros && zero == (weight == 0);
      const double l1_change = weight * free > 0 && !zero
                                   ? pull * change
                                   : lasso_[k] * (std::abs(weight + change) - std::abs(weight));
      decrease_ -= change * (slope + diagonal_[k] * change / 2) + l1_change;
      move_[k] = zero ? -start_[k] : move_[k] + change;
      add_base_column(k, change, slope_);
      low_rank += change * signs_.cwiseProduct(updates_.col(k));
    }
    slope_ += updates_.transpose() * low_rank;
    return same_zeros;
  }

  /// Conjugate gradients on the weights that are not 0. Returns false if some reach 0.
  bool settle() {
    constexpr int kMostSteps = 300;
    constexpr int kStepsPastZero = 8;
    const Vector weights = start_ + move_;
    const Vector signs = (lasso_.array() > 0).select(weights.cwiseSign(), 0);
    const Vector inverse =
        (weights.array() != 0 || lasso_.array() == 0).select(diagonal_.cwiseInverse(), 0);
    const Vector downhill = -slope_ - lasso_.cwiseProduct(signs);
    const double enough = blocks_.empty() ? 1e-4 : 1e-7;
    Vector residual = downhill;
    Vector direction = Vector::Zero(size());
    Vector total = direction;
    double before = 1;
    int crossed = 0;
    for (int step = 0; step < kMostSteps && crossed < kStepsPastZero; ++step) {
      const double length = residual.cwiseAbs2().dot(inverse);
      if (length <= enough * (decrease_ + total.dot(downhill) / 2)) break;
      direction =
          inverse.cwiseProduct(residual) + length / std::exchange(before, length) * direction;
      const Vector pushed = times(direction);
      const double curvature = direction.dot(pushed);
      if (!(curvature > 0)) break;
      total += length / curvature * direction;
      residual -= length / curvature * pushed;
      crossed += (signs.cwiseProduct(weights + total).array() < 0).any() ? 1 : 0;
    }
    // Weights that would change sign stop at 0. Up to the first of them, any share of the move is a
    // gain.
    const Vector reach =
        (signs.cwiseProduct(total).array() < 0).select(-weights.cwiseQuotient(total), HUGE_VAL);
    const double safe = std::min(1.0, reach.minCoeff());
    for (double share = 1;; share = std::max(safe, share / 4)) {
      const auto stopped = reach.array() <= share;
      const Vector change = stopped.select(-weights, share * total);
      const Vector pushed = times(change);
      const double gain = change.dot(downhill - pushed / 2);
      if (gain > 0) {
        move_ = stopped.select(-start_, move_ + change);
        slope_ += pushed;
        decrease_ += gain;
      }
      if (gain > 0 || !(share > safe)) return safe == 1;
    }
  }

  const std::vector<Matrix>& blocks_;
  Index block_size_;
  std::vector<Index> chosen_;  // The vectors below are over these coordinates.
  Vector base_diagonal_;
  double scale_ = 1;
  Matrix updates_;  // B = scale · base + updatesᵀ·diag(signs)·updates
  Vector signs_;
  Vector diagonal_;
  Vector start_;
  Vector lasso_;
  Vector move_;
  Vector slope_;  // g + B·move
  double decrease_ = 0;
};

/// The t that minimises Σ ridge·(v - t)² / 2 + lasso·|v - t|. It is one of the values where it can
/// be.
double best_shift(Vector values, double ridge, double lasso) {
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  const double sum = values.sum();
  // Just above value k, the slope is ridge·(count·t - sum) + lasso·(2·(k + 1) - count).
  const auto kinks = [&](Index below) { return lasso * (2 * static_cast<double>(below) - count); };
  Index k = 0;
  while (k + 1 < values.size() && ridge * (count * values[k] - sum) + kinks(k + 1) < 0) ++k;
  return ridge > 0 ? std::min(values[k], (sum - kinks(k) / ridge) / count) : values[k];
}

/// Moving a feature's weight alike in every class changes only the penalty, so that move is made
/// exactly.
void shift_classes(const Surface& surface, const Vector& u, ProximalStep& step) {
  const auto from = surface.coordinates.models_in(u);
  auto moves = surface.coordinates.models_in(step.direction);
  for (Index first = 0; first < from.cols(); first += surface.classes) {
    for (Index j = 1; j < from.rows(); ++j) {
      const auto start = from.row(j).segment(first, surface.classes);
      auto move = moves.row(j).segment(first, surface.classes);
      if ((start + move).isZero(0)) continue;
      const Eigen::RowVectorXd end = start + move;
      const double shift = best_shift(end, surface.ridge[j], surface.lasso[j]);
      const Eigen::RowVectorXd shifted = end.array() - shift;
      const double gain = surface.ridge[j] * shift * (end + shifted).sum() / 2 +
                          surface.lasso[j] * (end.cwiseAbs() - shifted.cwiseAbs()).sum();
      if (!(gain > 1e-12 * surface.lasso[j] * end.lpNorm<1>())) continue;
      move = shifted - start;
      step.decrease += gain;
    }
  }
}

}  // namespace

ProximalStep proximal_step(const Surface& surface, const Preconditioner& preconditioner,
                           const std::deque<StepPair>& pairs, const Point& at) {
  ProximalStep step = Subproblem(surface, preconditioner, pairs, at).solve(at.u.size());
  if (surface.classes > 1) shift_classes(surface, at.u, step);
  return step;
}

}  // namespace fastlogit
