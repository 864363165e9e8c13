// Draws the rows that matter most to a fit. Which rows are drawn depends on their numbers and
// values alone, so every back end draws the same ones.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/arithmetic.h"
#include "core/row_loss.h"
#include "fastlogit/cluster.h"

namespace fastlogit {

/// One row of every `window` is examined and scored; each is then kept with a chance in proportion
/// to its score, and weighted by the inverse of its whole chance. So a sum over the sample
/// estimates the sum over all rows without bias.
struct SampleDraw {
  Index window = 1;
  Index size = 0;  ///< The expected number of rows is at most this.
  Index key = 0;   ///< Gives each run of a larger matrix's rows random numbers of its own.
  const Cluster* cluster = nullptr;  ///< The processes whose rows share the `size`.

  [[nodiscard]] FASTLOGIT_PORTABLE Index windows(Index rows) const {
    return divide_up(rows, window);
  }

  /// The row examined in a window. In the last window that may be past the end, and is no row.
  [[nodiscard]] FASTLOGIT_PORTABLE Index row_in(Index index) const {
    return index * window + static_cast<Index>((mix(index) >> 32) * window >> 32);
  }

  /// The chance for each unit of score, given the sum of this process's scores.
  [[nodiscard]] double rate(double total) const {
    if (cluster != nullptr) total = cluster->combined(Combine::sum, total);
    return total > 0 ? static_cast<double>(size) / total : 0;
  }

  [[nodiscard]] FASTLOGIT_PORTABLE bool keeps(Index index, float score, double rate) const {
    return (static_cast<std::uint32_t>(mix(index)) + 0.5) * 0x1p-32 < score * rate;
  }

  /// Of a row that was kept.
  [[nodiscard]] FASTLOGIT_PORTABLE double weight(float score, double rate) const {
    return static_cast<double>(window) / std::fmin(1.0, score * rate);
  }

  /// SplitMix64's output function. Philox for every row would cost a third of a pass.
  [[nodiscard]] FASTLOGIT_PORTABLE std::uint64_t mix(Index index) const {
    std::uint64_t bits = (static_cast<std::uint64_t>(index + key) + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }
};

/// A row's score is weight · importance · (1 + its squared norm). For the logistic loss the
/// importance is |error|, which is never below the row's curvature and is twice that on average, so
/// one sample serves the gradient and the Hessian.
FASTLOGIT_PORTABLE inline double row_importance(Loss loss, double margin, double label) {
  return loss == Loss::squared ? 1 : std::fabs(row_error(loss, margin, label));
}

}  // namespace fastlogit
