// Copies of some of a problem's rows.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/backend.h"

namespace fastlogit {

struct OwnedProblem {
  Problem problem;
  std::shared_ptr<const void> memory;
};

struct KeptRow {
  Index row;
  double weight;  ///< Multiplies the row's own.
};

/// The copy is sparse if the problem is, and otherwise row-major. It has no folds.
OwnedProblem copy_rows(const Problem& problem, std::span<const KeptRow> kept, int threads);

/// The order of the sum does not depend on the threads.
double sum_of(std::span<const float> scores, int threads);

std::vector<KeptRow> choose_rows(const SampleDraw& draw, std::span<const float> scores, double rate,
                                 int threads);

/// Copies the rows that `draw` keeps, given a score for each window. Nothing if it keeps none.
std::optional<OwnedProblem> copy_sample(const Problem& problem, const SampleDraw& draw,
                                        std::span<const float> scores, int threads);

/// A vector of the problem, such as its labels, as a matrix of one column.
inline MatrixView as_column(const Problem& problem, const void* vector) {
  return {vector, problem.x.precision, problem.x.rows, 1, Layout::row_major, 1};
}

/// What Backend::row_values gives, for a problem in host memory.
std::vector<double> row_values_of(const Problem& problem, RowValues which);

}  // namespace fastlogit
