#pragma once

#include <vector>

#include "fastlogit/fastlogit.h"
#include "solver/objective.h"

namespace fastlogit {

/// Rows put together in a test.
struct Table {
  Table() = default;
  explicit Table(const Dataset& data);

  void add(std::vector<double> features, double label);
  [[nodiscard]] Dataset dataset(Precision precision = Precision::float64,
                                Loss loss = Loss::logistic) const;

  std::vector<std::vector<double>> rows;
  std::vector<double> labels;
};

/// The weights, then the intercept.
std::vector<double> weights_of(const TrainResult& result);

/// How far, relatively, a model's objective lies above the one that plain float64 Newton steps on
/// the reference reach from it.
double gap_by_newton(const Dataset& data, const Objective& objective, std::vector<double> model);

}  // namespace fastlogit
