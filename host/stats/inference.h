#pragma once

#include <span>

#include "fastlogit/model.h"
#include "fastlogit/statistics.h"

namespace fastlogit {

/// What the solver found at the optimum.
struct FitEvidence {
  double loss = 0;
  double null_loss = 0;
  double weight = 0;
  bool fit_intercept = true;
  /// Laid out as the coefficients are: each one's standard error if the noise has variance 1, or
  /// else why it has none.
  std::span<const double> unit_errors;
  std::span<const std::string> notes;
};

Statistics infer(const Model& model, const FitEvidence& evidence);

}  // namespace fastlogit
