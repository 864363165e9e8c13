// Fits every fold at each penalty of a path, starting from the fit before.
#include "solver/search.h"
#include "solver/solvers.h"

namespace fastlogit {

double fit_folds(const FitRequest& request, Index folds, std::span<const Objective> path,
                 const std::function<bool(const FoldFit&, bool)>& take) {
  // A held-out loss is far noisier than this gap makes it.
  constexpr double kTolerance = 1e-8;
  Search search(request, folds, kTolerance);
  Surface& surface = search.surface;
  const double passes_each = search.most_passes;
  Index stage = 0;
  FoldFit fit;
  Vector start;
  const Watch::Kept kept = request.watch->keep("folds", [&](Archive& archive) {
    archive(stage, fit.losses, fit.iterations, start, search);
  });
  surface.set_penalty(path[stage]);

  for (bool started = kept.restored; stage < std::ssize(path); ++stage, started = false) {
    if (!started) {
      Point at = stage == 0 ? search.starting_point() : search.descent.at();
      // Only the penalty's part of the value and the gradient changes, and that takes no pass.
      surface.add_penalty(at, -1);
      surface.set_penalty(path[stage]);
      surface.add_penalty(at);
      search.most_passes = search.counter.passes + passes_each;
      start = at.u;
      fit.iterations = search.iterations;
      search.start_at(std::move(at));
    }
    fit.converged = search.converge();
    fit.iterations = search.iterations - fit.iterations;

    const Vector& u = search.descent.at().u;
    if (fit.losses.empty() || u != start) {
      const PassSums held_out = surface.pass(u, FoldRows::own);
      fit.losses.clear();
      for (Index fold = 0; fold < folds; ++fold)
        fit.losses.push_back(held_out.loss(fold * surface.classes));
    }
    fit.models = search.coordinates.to_model(u, false);
    fit.coefficients = search.coordinates.to_model(
        u.reshaped(surface.group_size(), folds).rowwise().mean(), false);
    if (!take(fit, !search.preconditioner.is_whole())) break;
  }
  return search.counter.passes;
}

std::vector<double> slopes_without_weights(const FitRequest& request) {
  const NullModel null(request);
  const Index size = request.backend.features() + 1;
  std::vector<double> model(size * request.objective.classes);
  for (Index k = 0; k < request.objective.classes; ++k)
    model[(k + 1) * size - 1] = null.intercepts[k];
  const Evaluation at = request.objective.evaluate(request.backend, model);
  const Vector slopes = Matrix::Map(at.gradient.data(), size, request.objective.classes)
                            .topRows(size - 1)
                            .cwiseAbs()
                            .rowwise()
                            .maxCoeff();
  return {slopes.begin(), slopes.end()};
}

}  // namespace fastlogit
