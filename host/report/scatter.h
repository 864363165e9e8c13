// Rows as points, with a model's boundary or curve.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fastlogit/dataset.h"
#include "report/chart.h"

namespace fastlogit {

/// A feature is a name, or a number that counts from 1. With `x` alone the picture is a curve.
struct PlotAxes {
  std::optional<std::string> x;
  std::optional<std::string> y;
};

/// Keeps a sample of the rows that it is shown, and the means of all.
class Scatter {
 public:
  /// `shape` needs no coefficients. Throws InputError if an axis is no feature.
  Scatter(const Model& shape, std::string label, const PlotAxes& axes);

  /// Of one data set.
  Scatter(const Dataset& data, const PlotAxes& axes);

  /// Its labels must be positions in the shape's classes. Rows of weight 0 do not count.
  void add(const Dataset& data);

  [[nodiscard]] Panel panel(const Model* model) const;

 private:
  struct Dot {
    std::uint64_t ticket;  // The lowest are drawn.
    double x;
    double y;
  };
  struct Group {
    std::vector<Dot> dots;
    std::uint64_t cutoff = UINT64_MAX;
  };

  [[nodiscard]] std::vector<Series> dots() const;

  std::vector<std::string> classes_;
  std::vector<std::string> features_;
  std::string label_;
  Index x_ = 0;
  std::optional<Index> y_;
  std::vector<Group> groups_;
  std::vector<double> sums_;
  double weight_ = 0;
  Index rows_ = 0;
};

}  // namespace fastlogit
