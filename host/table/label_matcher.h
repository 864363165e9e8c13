#pragma once

#include <string>
#include <vector>

#include "table/block.h"

namespace fastlogit {

/// Reads labels as a model's classes, or as numbers.
class LabelMatcher {
 public:
  LabelMatcher(const Model& model, const BatchOptions& options);

  [[nodiscard]] CellKind kind() const {
    return classes_.empty() ? CellKind::number : CellKind::text;
  }

  /// One for each row, and NaN where it is missing. Throws InputError on a class that the model
  /// lacks.
  [[nodiscard]] std::vector<double> match(const Block& block, Index slot) const;

  /// Gives the batch these labels and weights, where none means 1. A row with no label, or that is
  /// incomplete, gets weight 0.
  static void attach(std::vector<double> labels, std::vector<double> weights, Batch& batch);

 private:
  [[nodiscard]] std::string key_of(const std::string& name) const;

  std::vector<std::string> classes_;
  bool folds_;
  tsl::robin_map<std::string, int> positions_;
};

}  // namespace fastlogit
