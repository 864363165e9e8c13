#pragma once

#include <vector>

#include "solver/objective.h"

namespace fastlogit {

/// The best model that has no weights. Its loss follows from the labels alone.
struct NullModel {
  explicit NullModel(const FitRequest& request);

  WeightSummary weights;
  std::vector<double> intercepts;  ///< One for each model of a group.
  std::vector<double> shares;      ///< Of the weight, for each class of a softmax.
  double loss = 0;
  double curvature = 1;  ///< Of a typical row, for one model.
  double gap_floor = 0;  ///< A gap that is rounding alone, even if the optimum is 0.
};

}  // namespace fastlogit
