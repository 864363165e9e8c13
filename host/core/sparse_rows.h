// Work on sparse rows that is done once or twice a fit, and so on the host for every back end but
// the reference.
#pragma once

#include <optional>
#include <vector>

#include "core/buffer.h"
#include "core/row_sample.h"

namespace fastlogit {

/// Throws InputError unless each row's indices rise, and are columns.
void require_sorted_rows(const MatrixView& x);

/// Cuts the rows into runs of equal work, and returns the ends too. Each run needs `bytes` of sums
/// of its own for every column, so wide matrices get few: as many as the threads, if that is
/// affordable.
std::vector<Index> split_sparse_rows(const MatrixView& x, Index bytes, int threads);

std::vector<ColumnSummary> summarise_sparse_columns(const MatrixView& x, int threads);

Buffer<float> score_sparse_rows(const Problem& problem, const CurvatureRequest& request,
                                const SampleDraw& draw, int threads);

}  // namespace fastlogit
