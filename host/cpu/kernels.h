// The vector kernels, on one thread unless they take more. A call dispatches once to the best
// instruction set.
#pragma once

#include <span>

#include "core/backend.h"
#include "core/buffer.h"

namespace fastlogit::cpu {

/// Fetches into L2 a line that will be read in turn. A fetch into L1 would hold one of its few
/// slots for the whole of memory's latency, which costs a pass up to a quarter of its speed.
[[gnu::always_inline]] inline void stream_in(const void* address) {
  __builtin_prefetch(address, 0, 2);
}

struct RowRange {
  Index first = 0;
  Index count = 0;
};

/// These add dense rows' sums to `sums`, which is laid out as PassSums::values. The first two take
/// one model and no folds, and the first calls the second where that suits.
void add_pass(const Problem& problem, const PassRequest& request, RowRange rows, double* sums);
void add_column_pass(const Problem& problem, const PassRequest& request, RowRange rows,
                     double* sums);
void add_models_pass(const Problem& problem, const PassRequest& request, RowRange rows,
                     double* sums);

void sparse_pass(const Problem& problem, const PassRequest& request, int threads,
                 Buffer<double>& scratch, PassSums& sums);

/// Writes the rows' margins to their places in `out`, which has room for all rows.
void write_margins(const MatrixView& x, std::span<const double> coefficients, RowRange rows,
                   double* out);

void write_sparse_margins(const MatrixView& x, std::span<const double> coefficients, int threads,
                          double* out);

/// From one margin a row for two classes, or one a class for more; `out` may then be `margins`.
void write_probabilities(const double* margins, Index rows, Index classes, double* out);

/// Writes each window's score to its place in `scores`.
void write_scores(const Problem& problem, const CurvatureRequest& request, const SampleDraw& draw,
                  RowRange windows, float* scores);

std::vector<double> form_hessian(const Problem& problem, const CurvatureRequest& request,
                                 Precision products, int threads);

/// The first takes one model on dense rows.
void run_epoch(const Problem& problem, const EpochRule& rule, std::span<const Index> order,
               std::span<double> coefficients);
void run_any_epoch(const Problem& problem, const EpochRule& rule, std::span<const Index> order,
                   std::span<double> coefficients);

/// Arrays of one value a column. Sums are of x minus the matrix's first row.
struct ColumnSums {
  static constexpr Index kArrays = 4;
  ColumnSums(double* memory, Index columns)
      : sum(memory),
        sum_of_squares(memory + columns),
        minimum(memory + 2 * columns),
        maximum(memory + 3 * columns) {}

  [[nodiscard]] ColumnSummary summary(const MatrixView& x, Index j) const {
    return ColumnSummary::from_sums(x.rows, x.at(0, j), sum[j], sum_of_squares[j], minimum[j],
                                    maximum[j]);
  }

  double* sum;
  double* sum_of_squares;
  double* minimum;
  double* maximum;
};

void write_column_sums(const MatrixView& x, RowRange rows, const ColumnSums& out);

const char* instruction_set();

}  // namespace fastlogit::cpu
