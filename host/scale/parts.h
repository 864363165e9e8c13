// Sums over runs of rows, for back ends that are made of other back ends.
#pragma once

#include "core/backend.h"

namespace fastlogit {

/// Each run of rows is a back end of its own. Runs may be on other processes.
class PartedBackend : public Backend {
 public:
  using Backend::Backend;

  PassSums evaluate(const PassRequest& request) override;
  std::vector<double> hessian(const CurvatureRequest& request, Precision products) override;
  std::vector<ColumnSummary> summarise_columns() override;
  void margins(std::span<const double> coefficients, std::span<double> out) override;
};

}  // namespace fastlogit
