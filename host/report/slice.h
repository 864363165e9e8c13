// A model along one or two features, with the others held still.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fastlogit/model.h"
#include "report/chart.h"

namespace fastlogit {

class Slice {
 public:
  using Range = std::pair<double, double>;

  Slice(const Model& model, std::span<const double> others, Index x, std::optional<Index> y);

  /// For each class, where it leads every other by odds of 50, 60, 70, 80 and 90 in 100.
  [[nodiscard]] std::vector<Series> shading(Range across, Range up) const;
  [[nodiscard]] std::vector<Series> boundaries(Range across, Range up) const;
  /// Each class's probability, or the least-squares line.
  [[nodiscard]] std::vector<Series> curves(Range across) const;

 private:
  using Polygon = std::vector<std::pair<double, double>>;
  struct Plane {
    double height;
    double by_x;
    double by_y;
    [[nodiscard]] double at(std::pair<double, double> point) const {
      return height + by_x * point.first + by_y * point.second;
    }
  };

  [[nodiscard]] Polygon lead_of(std::size_t k, double lead, Range across, Range up) const;

  bool logistic_;
  std::vector<Plane> planes_;  // A margin for each class.
};

}  // namespace fastlogit
