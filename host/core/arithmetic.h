#pragma once

#include <cstddef>
#include <limits>

#include "core/portable.h"
#include "fastlogit/matrix.h"

namespace fastlogit {

FASTLOGIT_PORTABLE constexpr Index divide_up(Index count, Index step) {
  return (count + step - 1) / step;
}

FASTLOGIT_PORTABLE constexpr Index round_up(Index count, Index step) {
  return divide_up(count, step) * step;
}

/// Calls `function` with a zero of the type that `precision` names.
template <class Function>
decltype(auto) with_type(Precision precision, Function&& function) {
  return precision == Precision::float32 ? function(float{}) : function(double{});
}

constexpr Index bytes_of(Precision precision) {
  return precision == Precision::float32 ? Index{sizeof(float)} : Index{sizeof(double)};
}

constexpr double epsilon_of(Precision precision) {
  return precision == Precision::float32 ? std::numeric_limits<float>::epsilon()
                                         : std::numeric_limits<double>::epsilon();
}

/// The largest magnitude of a column or a weight. Sums of squares are float64, and products with
/// residuals are in the data's precision; neither overflows below this.
constexpr double get_max_magnitude(Precision precision) {
  return precision == Precision::float32 ? 1e18 : 1e140;
}

}  // namespace fastlogit
