#include "report/scale.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <tuple>

namespace fastlogit {

Scale::Scale(const Axis& axis, double low, double high)
    : logarithmic_(axis.logarithmic), low_(low), high_(high) {
  if (low > high) low_ = high_ = 1;
  if (axis.range) std::tie(low_, high_) = *axis.range;
  if (!axis.names.empty()) {
    // The first name is at the top.
    low_ = static_cast<double>(axis.names.size()) - 0.5;
    high_ = -0.5;
    for (const std::string& name : axis.names)
      ticks_.push_back({static_cast<double>(ticks_.size()), name});
  } else if (logarithmic_) {
    set_powers();
  } else {
    set_steps(!axis.range, axis.whole);
  }
}

double Scale::share(double value) const {
  return logarithmic_ ? std::log(value / low_) / std::log(high_ / low_)
                      : (value - low_) / (high_ - low_);
}

void Scale::set_powers() {
  const int first = static_cast<int>(std::floor(std::log10(low_)));
  const int last = std::max(first + 1, static_cast<int>(std::ceil(std::log10(high_))));
  low_ = std::pow(10, first);
  high_ = std::pow(10, last);
  for (int power = first; power <= last; power += 1 + (last - first) / 7) {
    const double value = std::pow(10, power);
    ticks_.push_back({value, power < -3 || power > 14 ? std::format("1e{}", power)
                             : power < 3 ? std::format("{:g}", value)
                                         : std::format("{:g}{}", std::pow(10, power % 3),
                                                       "kMGT"[power / 3 - 1])});
  }
}

// The step is 1, 2 or 5 times a power of ten.
void Scale::set_steps(bool widen, bool whole) {
  const double size = std::max(std::abs(low_), std::abs(high_));
  if (high_ - low_ <= 1e-12 * size) {
    low_ -= size > 0 ? size / 10 : 1;
    high_ += size > 0 ? size / 10 : 1;
  }
  // Long labels need more room.
  const double rough = std::max(
      (high_ - low_) / (size > 1e4 * (high_ - low_) || size >= 1e5 ? 4 : 7), whole ? 1.0 : 0.0);
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = power * (rough <= power       ? 1
                               : rough <= 2 * power ? 2
                               : rough <= 5 * power ? 5
                                                    : 10);
  if (widen) {
    low_ = std::floor(low_ / step + 1e-9) * step;
    high_ = std::ceil(high_ / step - 1e-9) * step;
  }
  const int digits =
      std::clamp(static_cast<int>(std::ceil(std::log10(std::max(size, step) / step))) + 2, 6, 15);
  for (long long k = std::llround(std::ceil(low_ / step - 1e-6));
       static_cast<double>(k) <= high_ / step + 1e-6; ++k) {
    const double value = static_cast<double>(k) * step;
    ticks_.push_back({value, std::format("{:.{}g}", value, digits)});
  }
}

}  // namespace fastlogit
