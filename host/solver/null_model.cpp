#include "solver/null_model.h"

#include <cmath>
#include <numeric>

namespace fastlogit {

NullModel::NullModel(const FitRequest& request) {
  Backend& backend = request.backend;
  const Objective& objective = request.objective;
  const LabelSummary labels = backend.summarise_labels(objective.classes);
  weights = labels.weights;

  if (objective.classes > 1) {
    const auto classes = static_cast<double>(objective.classes);
    shares = labels.class_weights;
    for (double& share : shares) {
      // A class of a synthetic set may have no row.
      share = objective.fit_intercept ? std::max(share, weights.least / 2) / weights.total
                                      : 1 / classes;
      intercepts.push_back(std::log(share));
      loss -= weights.total * share * std::log(share);
    }
    const double middle = std::accumulate(intercepts.begin(), intercepts.end(), 0.0) / classes;
    for (double& intercept : intercepts)
      intercept = objective.fit_intercept ? intercept - middle : 0;
    curvature = 1 / classes;
    gap_floor = 1e-24 * loss;
    return;
  }

  if (objective.loss == Loss::squared) {
    const double epsilon = epsilon_of(backend.precision());
    intercepts = {objective.fit_intercept ? labels.mean : 0};
    loss = weights.total *
           (labels.variance + (objective.fit_intercept ? 0 : labels.mean * labels.mean)) / 2;
    // A perfect fit has a loss of rounding alone, and no relative gap.
    gap_floor = std::max(std::pow(8 * epsilon, 2), 1e-24) * loss +
                weights.total * std::pow(epsilon * labels.mean, 2);
  } else {
    const double share = objective.fit_intercept ? std::clamp(labels.mean, 1e-15, 1 - 1e-15) : 0.5;
    intercepts = {std::log(share / (1 - share))};
    loss = -weights.total * (share * std::log(share) + (1 - share) * std::log1p(-share));
    curvature = share * (1 - share);
    gap_floor = 1e-24 * loss;
  }
}

}  // namespace fastlogit
