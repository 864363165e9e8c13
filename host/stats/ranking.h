#pragma once

#include <span>

#include "fastlogit/evaluate.h"

namespace fastlogit {

/// The support, ROC curve, area under it and average precision of the rows whose label is
/// `positive`. Scores are `step` apart.
ClassMetrics rank_rows(const double* scores, Index step, std::span<const double> labels,
                       double positive, std::span<const double> weights, int threads);

}  // namespace fastlogit
