#pragma once

#include <string>
#include <vector>

#include "report/chart.h"

namespace fastlogit {

/// Where an axis puts values, and its round ticks.
class Scale {
 public:
  struct Tick {
    double value;
    std::string label;
  };

  /// Covers `low` to `high`, unless the axis has a range. With `low` above `high` there is nothing
  /// to cover.
  Scale(const Axis& axis, double low, double high);

  /// From 0 at one end to 1 at the other.
  [[nodiscard]] double share(double value) const;
  [[nodiscard]] std::pair<double, double> range() const { return {low_, high_}; }
  [[nodiscard]] const std::vector<Tick>& ticks() const { return ticks_; }

 private:
  void set_powers();
  void set_steps(bool widen, bool whole);

  bool logarithmic_;
  double low_;
  double high_;
  std::vector<Tick> ticks_;
};

}  // namespace fastlogit
