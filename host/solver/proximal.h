#pragma once

#include <deque>

#include "solver/preconditioner.h"

namespace fastlogit {

/// Lets a step follow a flat direction, of collinear columns, until a weight reaches 0.
inline constexpr double kProximalDamping = 1e-10;

/// One step of L-BFGS's memory.
struct StepPair {
  Vector step;
  Vector change;  ///< In the gradient.
  double curvature;

  void keep(Archive& archive) { archive(step, change, curvature); }
};

struct ProximalStep {
  Vector direction;
  double decrease = 0;  ///< As the model predicts. It is 0 only if the optimality conditions hold.
};

/// Minimises gᵀd + dᵀBd / 2 + the L1 term at u + d, where B is the preconditioner's model of the
/// Hessian after BFGS updates by `pairs`. A weight that the minimum leaves out is exactly 0 at u +
/// d.
ProximalStep proximal_step(const Surface& surface, const Preconditioner& preconditioner,
                           const std::deque<StepPair>& pairs, const Point& at);

}  // namespace fastlogit
