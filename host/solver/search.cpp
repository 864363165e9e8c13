#include "solver/search.h"

#include <cmath>
#include <format>
#include <numbers>

#include "solver/gap_check.h"

namespace fastlogit {
namespace {

constexpr Index kDefaultMostPasses = 2000;

}  // namespace

Search::Search(const FitRequest& fit_request, Index folds, double usual_tolerance)
    : request(fit_request),
      tolerance(request.options.tolerance.value_or(usual_tolerance)),
      most_passes(static_cast<double>(request.options.max_passes.value_or(kDefaultMostPasses)) - 1),
      null(request),
      coordinates(request, null),
      counter{request.backend.rows(), *request.watch},
      surface(request.backend, coordinates, null, request.objective, folds, counter),
      preconditioner(surface),
      descent(surface, preconditioner) {
  if (request.watch->best.coefficients.empty()) offer(null_point(surface));
  if (preconditioner.form() == Preconditioner::Form::sampled)
    preconditioner.draw(null_point(surface));
}

Point Search::null_point(const Surface& on) const {
  const double loss = null.loss * on.share_seen() * static_cast<double>(on.copies);
  Point point{Vector::Zero(on.group_size() * on.copies), loss, loss};
  for (Index k = 0; k < on.classes * on.copies; ++k)
    point.u[k * coordinates.size()] = null.intercepts[k % on.classes];
  return point;
}

Point Search::starting_point() {
  const Point none = null_point(surface);
  if (!request.start.empty() || preconditioner.sample() != nullptr) {
    Vector u = request.start.empty() ? fit_sample() : coordinates.from_model(request.start);
    surface.centre_classes(u);
    Point start = surface.evaluate(u.replicate(surface.copies, 1));
    if (start.value <= none.value) return start;
  }
  return surface.evaluate(none.u);
}

Vector Search::fit_sample() {
  Surface sample = surface.on(*preconditioner.sample());
  const double weight = null.weights.total / static_cast<double>(sample.backend.rows());
  // A weak prior, since a sample may be separable where the data is not.
  sample.ridge += weight * null.curvature * coordinates.spread() / 4;
  const Point none = null_point(sample);
  Preconditioner exact(sample, preconditioner);
  Descent inner(sample, exact);
  inner.start_at(sample.evaluate(none.u));
  // The sample's optimum is itself about weight · coordinates / 2 above the true one, in units of
  // the noise's variance, so a small share of that is close enough.
  const auto enough = [&] {
    const double variance = sample.loss == Loss::squared ? 2 * sample.mean_loss(inner.at()) : 1;
    return 0.01 * weight * static_cast<double>(sample.group_size()) * variance + null.gap_floor;
  };
  for (int steps = 0; steps < 20 && inner.gap() > enough() && inner.step(enough(), most_passes);)
    ++steps;
  return inner.at().u;
}

// The folds' objectives are not that of all rows, so their mean has none.
void Search::offer(const Point& point) const {
  request.watch->offer(surface.copies > 1 ? NAN : point.value, [&] {
    return coordinates.to_model(
        point.u.reshaped(surface.group_size(), surface.copies).rowwise().mean(), false);
  });
}

void Search::start_at(Point start) {
  offer(start);
  descent.start_at(std::move(start));
  first_iteration_ = iterations;
  idle_ = {0, descent.gap(), descent.at().value};
}

void Search::keep(Archive& archive) {
  archive(preconditioner, descent, counter.passes, most_passes, iterations, first_iteration_,
          idle_.steps, idle_.gap, idle_.value);
  if (archive.reading()) offer(descent.at());
}

double Search::relative_gap() const {
  return descent.gap() == 0 ? 0 : descent.gap() / (descent.at().value + null.gap_floor / tolerance);
}

// No row on the wrong side of the boundary, or on it, has a loss below ln 2 times its weight.
bool Search::fully_separated() const {
  return may_separate() && descent.at().loss < 0.99 * std::numbers::ln2 * null.weights.least;
}

bool Search::step(double gap) {
  if (iterations - first_iteration_ == request.options.max_iterations ||
      !descent.step(gap, most_passes))
    return false;
  offer(descent.at());
  request.report(++iterations, descent.at().value, relative_gap());
  return true;
}

bool Search::converge() {
  // This many steps that neither lower the objective nor halve the gap are a stall.
  constexpr int kMaxStalledSteps = 25;
  constexpr int kMaxStepsBeforeHessian = 5;
  const double noise = 16 * epsilon_of(request.backend.precision());
  for (; idle_.steps < kMaxStalledSteps && !fully_separated(); ++idle_.steps) {
    request.watch->mark();
    // An old Hessian may overrate the curvature, and so underrate the gap.
    if (descent.gap() <= target() && preconditioner.stale_at(descent.at())) descent.rebuild();
    // A diagonal cannot find the direction that its estimate misses.
    if (idle_.steps == kMaxStepsBeforeHessian && !preconditioner.is_whole() &&
        find_gradient_excess() > 1)
      descent.rebuild();
    const double excess = find_gradient_excess();
    if (descent.gap() <= target() && excess <= 1 && !descent.would_zero_a_weight()) return true;
    if (!step(excess > 1 ? descent.gap() / excess : target())) break;
    if (descent.gap() < idle_.gap / 2 || descent.at().value < idle_.value * (1 - noise))
      idle_ = {0, descent.gap(), descent.at().value};
  }
  // Rounding alone can keep the gradient of unscaled columns large. Where that stopped the steps
  // and no Hessian fits in memory, the estimate is all that there is.
  const bool is_unverifiable =
      !is_over_budget() && preconditioner.form() == Preconditioner::Form::diagonal;
  return !fully_separated() && descent.gap() <= target() &&
         (is_unverifiable || find_gradient_excess() <= 1);
}

double Search::find_gradient_excess() const {
  return descent.gap() > target()
             ? 0
             : compute_gradient_excess(surface, preconditioner, descent, target());
}

bool Search::is_over_budget() const {
  return counter.passes >= most_passes ||
         iterations - first_iteration_ == request.options.max_iterations;
}

std::string Search::why_not_converged() const {
  const char* advice = "raise --max-passes";
  if (iterations == request.options.max_iterations) {
    advice = "allow more iterations";
  } else if (counter.passes < most_passes) {
    advice =
        request.backend.precision() == Precision::float32 && !request.backend.is_sparse()
            ? "rounding allows no more progress, so try --precision float64"
            : "rounding allows no more progress, so try a stronger penalty or a looser --tolerance";
  }
  if (find_gradient_excess() > 1)
    return std::format("the gradient is too large for the optimum to be near; {}", advice);
  return std::format("the estimated gap to the optimum is {:.2g}, and the tolerance is {:g}; {}",
                     relative_gap(), tolerance, advice);
}

}  // namespace fastlogit
