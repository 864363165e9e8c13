#include "engine/cross_validation.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <utility>

#include "core/budget.h"
#include "core/text.h"
#include "fastlogit/error.h"
#include "solver/solvers.h"
#include "table/deal.h"

namespace fastlogit {
namespace {

/// Ten values, evenly spaced in log C. They are scikit-learn's for L2. With an L1 term they run
/// from where the first weight leaves 0 to a thousand times where the median one would.
std::vector<double> default_grid(const FitRequest& request, double l1_ratio, double& passes) {
  double least = 1e-4;
  double most = 1e4;
  std::vector<double> slopes =
      l1_ratio > 0 ? slopes_without_weights(request) : std::vector<double>();
  passes += l1_ratio > 0 ? 1 : 0;
  std::sort(slopes.rbegin(), slopes.rend());
  if (!slopes.empty() && slopes[0] > 0) {
    std::erase_if(slopes, [tiny = 1e-12 * slopes[0]](double slope) { return slope < tiny; });
    least = l1_ratio / slopes[0];
    most = 1000 * l1_ratio / slopes[slopes.size() / 2];
  }
  std::vector<double> grid(10);
  for (int k = 0; k < 10; ++k) {
    const double c = least * std::pow(most / least, k / 9.0);
    grid[k] = std::stod(
        std::format("{:.3g}", std::clamp(c, 1e-100, 1e100)));  // So that it can be typed back.
  }
  return grid;
}

FoldScore score_of(double c, const FoldFit& fit, const Folds& folds, Loss loss) {
  FoldScore score{.c = c, .converged = fit.converged, .iterations = fit.iterations};
  const auto count = static_cast<double>(fit.losses.size());
  for (std::size_t fold = 0; fold < fit.losses.size(); ++fold) {
    score.losses.push_back((loss == Loss::squared ? 2 : 1) * fit.losses[fold] /
                           folds.weights[fold]);
    score.mean += score.losses.back() / count;
  }
  for (const double each : score.losses)
    score.deviation += std::pow(each - score.mean, 2) / (count - 1);
  score.deviation = std::sqrt(score.deviation);
  return score;
}

}  // namespace

Objective penalised(Objective objective, const Penalty& penalty) {
  objective.l2 = (1 - penalty.l1_ratio) / penalty.c;
  objective.l1 = penalty.l1_ratio / penalty.c;
  return objective;
}

Folds::Folds(const Dataset& data, const TrainOptions& options)
    : weights(options.cross_validation.folds) {
  const Index count = std::ssize(weights);
  const Index rows = data.x.rows;
  if (count > data.all_rows())
    throw InputError(std::format("--cv {}: there are only {} rows", count, data.all_rows()));
  const std::vector<std::int16_t>& given = options.cross_validation.fold_of_row;
  if (!given.empty() && (std::ssize(given) != rows || std::ranges::any_of(given, [&](Index fold) {
                           return fold < 0 || fold >= count;
                         }))) {
    throw InputError(std::format("each of the {} rows needs a weight above 0, and a fold below {}",
                                 rows, count));
  }

  // Each class goes on round the folds from where the one before stopped.
  Index dealt = 0;
  const auto cards =
      !given.empty()
          ? given
          : deal_rows(data, options.solver.seed, [&](Index which, Index size, Index /*position*/) {
              if (size > 1) return dealt++ % count;
              throw InputError(std::format(
                  "--cv: the class {} has one row, so one fold would have none to learn from",
                  quote(data.classes[which])));
            });
  with_type(data.x.precision, [&]<class T>(T /*zero*/) {
    const auto folds = data_array<T>(rows);
    std::copy(cards.begin(), cards.end(), folds.get());
    of_row = folds;
    for (Index i = 0; i < rows; ++i)
      weights[cards[i]] += Problem{data.x, data.labels, data.weights}.weight_of<T>(i);
  });
  data.cluster.combine(Combine::sum, weights);
}

void CrossValidation::keep(Archive& archive) {
  std::size_t count = scores.size();
  archive(grid, best, start, passes, done, count);
  scores.resize(std::min(count, grid.size()));
  for (FoldScore& score : scores)
    archive(score.c, score.mean, score.deviation, score.losses, score.converged, score.iterations,
            score.models);
}

void cross_validate(const FitRequest& request, const Folds& folds, const TrainOptions& options,
                    CrossValidation& result) {
  if (result.done) return;
  const double l1_ratio = penalty_of(options).l1_ratio;
  const bool given = !options.cross_validation.grid.empty();
  std::vector<double>& grid = result.grid;
  if (grid.empty())
    grid = given ? options.cross_validation.grid : default_grid(request, l1_ratio, result.passes);
  std::ranges::sort(grid);
  grid.erase(std::unique(grid.begin(), grid.end()), grid.end());
  const std::vector path(std::from_range, grid | std::views::transform([&](double c) {
                                            return penalised(request.objective, {c, l1_ratio});
                                          }));

  FitRequest weakest = request;
  weakest.objective = path.back();
  std::size_t& best = result.best;
  const auto take = [&](const FoldFit& fit, bool is_dear) {
    std::vector<FoldScore>& scores = result.scores;
    scores.push_back(score_of(grid[scores.size()], fit, folds, options.loss));
    if (options.cross_validation.paths_only) scores.back().models = fit.models;
    if (scores.size() == 1 || scores.back().mean < scores[best].mean) {
      best = scores.size() - 1;
      result.start = fit.coefficients;
    }
    // On wide data the weakest penalties take the most passes, and are the least likely to win.
    const bool past_best =
        scores.size() > best + 2 && scores.back().mean > 1.05 * scores[best].mean;
    return given || !is_dear || !past_best;
  };
  result.passes += fit_folds(weakest, std::ssize(folds.weights), path, take);
  result.done = true;
}

}  // namespace fastlogit
