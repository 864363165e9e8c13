#pragma once

#include <span>

#include "fastlogit/evaluate.h"

namespace fastlogit {

struct ScoredRows {
  std::span<const double> margins;  ///< One a row, or one for each of three or more classes.
  std::span<const double> labels;
  std::span<const double> weights;  ///< All above 0.
};

/// No classes mean least squares.
Metrics measure_rows(const ScoredRows& rows, const std::vector<std::string>& classes,
                     double threshold, int threads);

}  // namespace fastlogit
