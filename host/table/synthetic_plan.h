#pragma once

#include <span>
#include <vector>

#include "core/synthetic_row.h"
#include "fastlogit/synthetic.h"

namespace fastlogit {

/// What is drawn once for a whole synthetic data set.
class SyntheticPlan {
 public:
  /// Throws InputError, naming the option and its rule.
  SyntheticPlan(const SyntheticOptions& options, Shard shard);
  SyntheticPlan(const SyntheticPlan&) = delete;
  SyntheticPlan& operator=(const SyntheticPlan&) = delete;

  [[nodiscard]] const SyntheticRecipe& recipe() const { return recipe_; }
  [[nodiscard]] Index first_row() const { return first_row_; }
  [[nodiscard]] Index rows() const { return rows_; }

  /// Writes `nonzeros` values and their columns, and returns the label.
  template <class T>
  T make_sparse_row(Index row, T* values, std::int32_t* indices) const;

 private:
  void add_model(std::span<const SyntheticColumn> columns, double intercept);

  Index nonzeros_ = 0;
  Index scatter_ = 1;
  std::vector<double> models_;
  std::vector<SyntheticColumn> columns_;
  SyntheticRecipe recipe_;
  Index first_row_ = 0;
  Index rows_ = 0;
};

}  // namespace fastlogit
