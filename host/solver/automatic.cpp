// The default solver. docs/solvers.md describes it.
#include <cmath>

#include "solver/degeneracy.h"
#include "solver/search.h"
#include "solver/solvers.h"
#include "solver/standard_errors.h"

namespace fastlogit {
namespace {

/// With this many values or fewer, a few more passes cost next to nothing.
constexpr Index kSmallProblem = 1 << 16;

class AutomaticFit : Search {
 public:
  explicit AutomaticFit(const FitRequest& fit_request)
      : Search(fit_request, 1, kDefaultTolerance) {}

  Fit run() {
    for (Index k = 1; k < coordinates.size(); ++k) {
      if (!coordinates.is_free(k)) fit_.constant.push_back(k - 1);
    }
    const Watch::Kept kept = request.watch->keep("fit", [&](Archive& archive) {
      archive(fit_.redundant);
      if (archive.reading()) fix_redundant();
      keep(archive);
    });
    if (!kept.restored) {
      find_redundant_columns();
      Point start = starting_point();
      request.report(0, start.value);
      start_at(std::move(start));
    }

    fit_.status = converge() ? Status::converged : Status::not_converged;
    if (may_separate()) judge_separation();
    if (fit_.status == Status::converged) polish();
    if (fit_.status == Status::not_converged) fit_.message = why_not_converged();

    const Point end = request.standard_errors ? with_standard_errors(descent.at()) : descent.at();
    fit_.coefficients = coordinates.to_model(end.u, false);
    fit_.objective = end.value;
    const bool is_estimate_rejected =
        fit_.status == Status::not_converged && relative_gap() <= tolerance;
    if (fit_.status != Status::separable && !is_estimate_rejected) fit_.gap = relative_gap();
    fit_.iterations = iterations;
    fit_.passes = counter.passes;
    fit_.curvature = preconditioner.name();
    return std::move(fit_);
  }

 private:
  void find_redundant_columns() {
    if (surface.is_penalised() || preconditioner.form() == Preconditioner::Form::diagonal) return;
    for (const Index k : find_redundant(surface, preconditioner.sample(), request.columns))
      fit_.redundant.push_back(k - 1);
    fix_redundant();
  }

  void fix_redundant() {
    for (const Index j : fit_.redundant) coordinates.fix_at_zero(j + 1);
  }

  /// A gap of 1e-10 leaves the weights good to five digits only, so small problems go on to
  /// rounding. A Hessian for standard errors is only as good as the weights, so they go on to about
  /// eight digits.
  void polish() {
    const Backend& backend = request.backend;
    const bool small = backend.elements() + surface.group_size() <= kSmallProblem;
    if (!(small || request.standard_errors) || tolerance > kDefaultTolerance) return;
    const double rounding =
        std::max(std::pow(epsilon_of(backend.precision()), 2), small ? 0 : 1e-18) *
        descent.at().value;
    // These steps may show that the gap was underrated, and it must end within the tolerance too.
    constexpr int kMostPoorSteps = 25;
    for (int poor = 0;
         descent.gap() > rounding && poor < (relative_gap() > tolerance ? kMostPoorSteps : 2);) {
      const double before = descent.gap();
      if (!step(rounding)) break;
      if (descent.gap() < before / 4) continue;
      ++poor;
      if (relative_gap() > tolerance) descent.rebuild();
    }
    if (relative_gap() > tolerance) fit_.status = Status::not_converged;
  }

  /// Their Hessian also gives one Newton step, which makes the estimates good to all printed
  /// digits.
  Point with_standard_errors(const Point& at) {
    fit_.null_loss = null.loss;
    fit_.weight = null.weights.total;
    const Vector step = find_standard_errors(surface, at, fit_);
    if (fit_.status != Status::converged) return at;
    Point next = surface.evaluate(at.u + step);
    return std::abs(next.gradient.dot(step)) < std::abs(at.gradient.dot(step)) / 2 ? next : at;
  }

  // Along a separating direction each step moves some margin by 1 or more, however small the gap
  // has become.
  void judge_separation() {
    constexpr int kQuickSteps = 4;
    constexpr int kMostSteps = 40;
    const bool whole = preconditioner.is_whole();
    // Separated rows are left with about this loss in all, unless rounding stops the steps first.
    const double small_gap = 1e-12 * null.weights.least;
    for (int steps = 0; whole && fit_.status == Status::converged && steps < kMostSteps &&
                        descent.is_step_long() && descent.gap() > small_gap;
         ++steps) {
      if (steps == kQuickSteps) {
        preconditioner.insist_on_exact();
        descent.rebuild();
      }
      if (!step(small_gap)) break;
    }
    if (fully_separated()) {
      fit_.status = Status::separable;
    } else if (whole && counter.passes < most_passes &&
               (fit_.status != Status::converged || descent.is_step_long() ||
                preconditioner.nearly_flat())) {
      for (const Index k : find_separating(surface, descent.at().u))
        fit_.separating.push_back(k - 1);
      if (!fit_.separating.empty()) fit_.status = Status::separable;
    }
  }

  Fit fit_;
};

}  // namespace

Fit fit_automatic(const FitRequest& request) { return AutomaticFit(request).run(); }

}  // namespace fastlogit
