#pragma once

#include <memory>
#include <vector>

#include "fastlogit/train.h"
#include "solver/objective.h"

namespace fastlogit {

/// Deals the rows into folds: at random, but evenly within each class.
struct Folds {
  Folds(const Dataset& data, const TrainOptions& options);

  std::shared_ptr<const void> of_row;  ///< In the data's precision.
  std::vector<double> weights;         ///< Of each fold.
};

struct CrossValidation {
  [[nodiscard]] double best_c() const { return grid[best]; }
  void keep(Archive& archive);

  std::vector<double> grid;
  std::vector<FoldScore> scores;
  std::size_t best = 0;
  std::vector<double> start;  ///< The folds' mean fit at the best C.
  double passes = 0;
  bool done = false;
};

/// Goes on from as far as `result` has got. The request's back end must have the folds. Its penalty
/// plays no part.
void cross_validate(const FitRequest& request, const Folds& folds, const TrainOptions& options,
                    CrossValidation& result);

/// The objective with another penalty.
Objective penalised(Objective objective, const Penalty& penalty);

}  // namespace fastlogit
