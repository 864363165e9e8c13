#pragma once

#include <deque>
#include <optional>

#include "solver/proximal.h"

namespace fastlogit {

/// Preconditioned L-BFGS on exact gradients. With a fresh exact Hessian at each step it is Newton's
/// method. Under an L1 term each step minimises that term too.
class Descent {
 public:
  Descent(const Surface& surface, Preconditioner& preconditioner)
      : surface_(surface), preconditioner_(preconditioner) {}

  /// Factorises the preconditioner there, and forgets earlier steps.
  void start_at(Point start);

  void keep(Archive& archive) { archive(at_, direction_, pairs_, quadratic_, gaps_); }

  [[nodiscard]] const Point& at() const { return at_; }
  [[nodiscard]] const Vector& direction() const { return direction_; }
  /// How far the objective is estimated to lie above the optimum: half of gᵀH⁻¹g.
  [[nodiscard]] double gap() const { return gaps_.back(); }

  /// Whether the next step may move some margin by enough to change its row's curvature. If a
  /// Newton step would move no margin by as much as 1, the quadratic model holds and the loss has a
  /// minimum.
  [[nodiscard]] bool is_step_long() const {
    const Coordinates& coordinates = surface_.coordinates;
    return (coordinates.reach().transpose() * coordinates.models_in(direction_).cwiseAbs())
               .maxCoeff() > 0.2;
  }

  /// Whether the next step would set to exactly 0 a weight that is not.
  [[nodiscard]] bool would_zero_a_weight() const {
    return surface_.has_l1() && (at_.u.array() != 0 && (at_.u + direction_).array() == 0).any();
  }

  /// Moves to a better point, and rebuilds the preconditioner if that should reach a gap of
  /// `target` sooner. Returns false, and stays, if it finds none before `most_passes` have been
  /// counted.
  bool step(double target, double most_passes);
  void rebuild();

 private:
  [[nodiscard]] std::optional<Point> search_line(double most_passes) const;
  [[nodiscard]] double noise() const;
  [[nodiscard]] bool worth_rebuilding(double target) const;
  void remember(const Point& next);
  [[nodiscard]] Vector newton_direction() const;
  void aim();

  const Surface& surface_;
  Preconditioner& preconditioner_;
  Point at_;
  Vector direction_;
  std::deque<StepPair> pairs_;
  bool quadratic_ = false;    // The last step found the objective as good as quadratic.
  std::vector<double> gaps_;  // Since the preconditioner was built.
};

}  // namespace fastlogit
