#pragma once

#include <cmath>
#include <vector>

#include "core/archive.h"

namespace fastlogit {

struct Problem;

struct WeightSummary {
  double total = 0;
  double mean = 1;
  double least = HUGE_VAL;  ///< But above 0.
  double greatest = 0;
};

/// What follows from the labels and the rows' weights alone.
struct LabelSummary {
  /// Makes it cover the rows of `other` too.
  void merge(const LabelSummary& other);
  void keep(Archive& archive) { archive(rows, weights, mean, variance, class_weights); }

  Index rows = 0;
  WeightSummary weights;
  double mean = 0;  ///< These two are weighted.
  double variance = 0;
  std::vector<double> class_weights;
};

/// Of a problem in host memory. With `classes` above 1, each label is a position among them.
LabelSummary label_summary_of(const Problem& problem, Index classes, int threads);

}  // namespace fastlogit
