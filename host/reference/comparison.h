// Holds a back end's pass to the reference, with tolerances derived from the inputs.
#pragma once

#include <span>

#include "core/backend.h"

namespace fastlogit {

/// The largest |actual - expected| / allowed. Infinite if a value is not finite or the sizes
/// differ, so that `ratio <= 1` never lets a NaN pass.
double worst_ratio(std::span<const double> actual, std::span<const double> expected,
                   std::span<const double> allowed);

/// The reference's sums for one request, and how far rounding alone can move each of them.
class ReferencePass {
 public:
  ReferencePass(const Problem& problem, const PassRequest& request, int threads = 1,
                const Cluster& cluster = {});

  /// The worst difference as a share of its allowance: at most 1 for a correct back end.
  [[nodiscard]] double mismatch(const PassSums& actual) const {
    return worst_ratio(actual.values, expected_.values, allowed_.values);
  }

 private:
  PassSums expected_;
  PassSums allowed_;
};

}  // namespace fastlogit
