#include "solver/descent.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fastlogit {
namespace {

constexpr int kMostTrials = 30;

}  // namespace

void Descent::start_at(Point start) {
  at_ = std::move(start);
  preconditioner_.factorise(at_);
  pairs_.clear();
  gaps_.clear();
  quadratic_ = false;
  aim();
}

double Descent::noise() const { return 16 * epsilon_of(surface_.backend.precision()) * at_.value; }

// Nocedal and Wright's two-loop recursion, Numerical Optimization, algorithm 7.4.
Vector Descent::newton_direction() const {
  Vector q = -at_.gradient;
  std::vector<double> alphas(pairs_.size());
  for (std::size_t i = pairs_.size(); i-- > 0;) {
    alphas[i] = pairs_[i].step.dot(q) / pairs_[i].curvature;
    q -= alphas[i] * pairs_[i].change;
  }
  Vector direction = preconditioner_.solve(q, at_);
  if (!pairs_.empty()) {
    const StepPair& last = pairs_.back();
    direction *= last.curvature / last.change.dot(preconditioner_.solve(last.change, at_));
  }
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    direction +=
        (alphas[i] - pairs_[i].change.dot(direction) / pairs_[i].curvature) * pairs_[i].step;
  }
  return direction;
}

void Descent::aim() {
  ProximalStep next = surface_.has_l1() ? proximal_step(surface_, preconditioner_, pairs_, at_)
                                        : ProximalStep{newton_direction()};
  direction_ = std::move(next.direction);
  const double decrease = surface_.has_l1() ? next.decrease : at_.gradient.dot(direction_) / 2;
  // Only a whole Hessian knows of the directions in which columns nearly cancel.
  gaps_.push_back((preconditioner_.is_whole() ? 1 : 4) * std::abs(decrease));
}

std::optional<Point> Descent::search_line(double most_passes) const {
  const double smooth_slope = at_.gradient.dot(direction_);
  double length = 1;
  for (int trial = 0; trial < kMostTrials && surface_.counter.passes < most_passes; ++trial) {
    // The L1 term enters both slopes as its chord.
    const double chord =
        surface_.has_l1() ? surface_.l1_change(at_.u, length * direction_) / length : 0;
    const double slope = smooth_slope + chord;
    if (!(slope < 0)) break;
    Point next = surface_.evaluate(at_.u + length * direction_);
    const double rise = next.value - at_.value;
    const double next_slope = next.gradient.dot(direction_) + chord;
    // Late steps change the objective by less than its rounding, so the slope judges them: on a
    // convex function a step is downhill all the way if the slope at its end still is, and on a
    // parabola it is a gain while the slope has not turned right round.
    const bool gain = rise <= 1e-4 * length * slope - noise() || next_slope <= 0 ||
                      (rise <= noise() && next_slope <= -0.9 * slope);
    if (gain && std::isfinite(rise) && next.gradient.allFinite()) return next;
    // The least of the parabola through both values, or through both slopes if the values are
    // noise.
    const double least = rise > noise() ? -length * slope / (2 * (rise - length * slope))
                                        : slope / (slope - next_slope);
    length *= least > 0.02 ? std::min(least, 0.5) : 0.02;
  }
  return std::nullopt;
}

void Descent::remember(const Point& next) {
  StepPair pair{next.u - at_.u, next.gradient - at_.gradient, 0};
  pair.curvature = pair.step.dot(pair.change);
  const double predicted =
      (at_.gradient + next.gradient).dot(pair.step) / 2 + next.kinked - at_.kinked;
  const bool quadratic =
      std::abs(next.value - at_.value - predicted) <= 0.01 * pair.curvature + noise();
  // On a quadratic, steps that are conjugate give the iterates of exact line searches at no cost.
  if (std::exchange(quadratic_, quadratic) && quadratic && !pairs_.empty()) {
    const StepPair& last = pairs_.back();
    const double overlap = last.step.dot(pair.change) / last.curvature;
    StepPair conjugate{pair.step - overlap * last.step, pair.change - overlap * last.change, 0};
    conjugate.curvature = conjugate.step.dot(conjugate.change);
    if (conjugate.curvature > 0.05 * pair.curvature) pair = std::move(conjugate);
  }
  if (!(pair.curvature > 0)) return;
  if (pairs_.size() == preconditioner_.costs().remembered_steps()) pairs_.pop_front();
  pairs_.push_back(std::move(pair));
}

// As with renting skis: buy once the rent paid is near the price, if many days seem to remain.
bool Descent::worth_rebuilding(double target) const {
  const double price = preconditioner_.rebuild_passes();
  const std::size_t steps = gaps_.size() - 1;
  const std::size_t recent = std::min<std::size_t>(steps, std::max<std::size_t>(3, steps / 2));
  const double rate = std::pow(gap() / gaps_[steps - recent], 1 / static_cast<double>(recent));
  if (gap() <= target || rate < 0.2 || static_cast<double>(steps) < price / 3) return false;
  return rate >= 1 || std::log(target / gap()) / std::log(rate) > price + 3;
}

bool Descent::step(double target, double most_passes) {
  std::optional<Point> next = search_line(most_passes);
  if (!next && gaps_.size() > 1 && surface_.counter.passes < most_passes) {
    rebuild();
    next = search_line(most_passes);
  }
  if (!next) return false;
  remember(*next);
  at_ = std::move(*next);
  const bool newton = preconditioner_.rebuild_passes() == 0;
  if (!newton) aim();
  if (newton || (worth_rebuilding(target) && surface_.counter.passes + 2 < most_passes)) rebuild();
  return true;
}

void Descent::rebuild() {
  if (std::isfinite(preconditioner_.rebuild_passes())) preconditioner_.rebuild(at_);
  pairs_.clear();
  gaps_.clear();
  aim();
}

}  // namespace fastlogit
