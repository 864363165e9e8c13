#pragma once

#pragma GCC visibility push(default)
namespace fastlogit {

/// The loss of one row with margin z = intercept + x·w and label y.
enum class Loss {
  logistic,  ///< log(1 + exp(z)) - y·z, with y 0 or 1
  squared,   ///< (z - y)² / 2
};

}  // namespace fastlogit
#pragma GCC visibility pop
