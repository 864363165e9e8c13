// Margins and stochastic steps for what the vector kernels leave: sparse rows, and softmax.
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/arithmetic.h"
#include "core/threads.h"
#include "cpu/chunks.h"
#include "cpu/kernels.h"

namespace fastlogit::cpu {
namespace {

/// Calls `visit(column, value)` for each stored element of a row.
template <class T, class Visit>
void for_each_stored(const MatrixView& x, Index row, const Visit& visit) {
  const T* values = static_cast<const T*>(x.data);
  if (x.is_sparse()) {
    for (Index at = x.row_starts[row]; at < x.row_starts[row + 1]; ++at)
      visit(x.indices[at], values[at]);
  } else {
    for (Index j = 0; j < x.columns; ++j) visit(j, values[x.offset(row, j)]);
  }
}

template <class T>
void write_row_margins(const MatrixView& x, Index row, std::span<const double> models, double scale,
                       double* out) {
  for (const double* model = models.data(); model < models.data() + models.size();
       model += x.columns + 1) {
    double sums[2] = {0, 0};  // Two chains of additions hide each other's latency.
    for_each_stored<T>(x, row, [&](Index j, T value) {
      sums[1] = std::exchange(sums[0], sums[1]) + value * model[j];
    });
    *out++ = scale * (sums[0] + sums[1]) + model[x.columns];
  }
}

// The weights are `scale` times those stored, so the penalty costs a sparse step nothing.
template <class T>
void run_epoch_of(const Problem& problem, const EpochRule& rule, std::span<const Index> order,
                  std::span<double> models) {
  const MatrixView& x = problem.x;
  const Index classes = rule.classes;
  double scale = 1;
  const auto apply_scale = [&] {
    for (Index k = 0; k < classes; ++k) {
      for (double& weight : models.subspan(k * (x.columns + 1), x.columns)) weight *= scale;
    }
    scale = 1;
  };
  std::vector<double> errors(std::min(rule.batch_size, std::ssize(order)) * classes);
  for (Index first = 0, batch = 0; first < std::ssize(order); first += rule.batch_size, ++batch) {
    const auto rows = order.subspan(first, std::min(rule.batch_size, std::ssize(order) - first));
    for (Index at = 0; at < std::ssize(rows); ++at) {
      write_row_margins<T>(x, rows[at], models, scale, &errors[at * classes]);
      margins_to_errors<double>(rule.loss, classes, static_cast<const T*>(problem.labels)[rows[at]],
                                problem.weight_of<T>(rows[at]), &errors[at * classes], 1);
    }
    const double step = rule.schedule.at(rule.epoch, batch);
    scale *= 1 - step * rule.l2;
    if (std::abs(scale) < EpochRule::kLeastScale) apply_scale();
    for (Index at = 0; at < std::ssize(rows) * classes; ++at) {
      double* model = &models[at % classes * (x.columns + 1)];
      const double move = step / static_cast<double>(rows.size()) * errors[at];
      for_each_stored<T>(x, rows[at / classes], [&, factor = move / scale](Index j, T value) {
        model[j] -= factor * value;
      });
      if (rule.fit_intercept) model[x.columns] -= move;
    }
  }
  apply_scale();
}

}  // namespace

void write_sparse_margins(const MatrixView& x, std::span<const double> coefficients, int threads,
                          double* out) {
  const Index size = x.columns + 1;
  const Index models = std::ssize(coefficients) / size;
  // With a feature's weights side by side, an element misses the cache once for all the models.
  const bool by_feature = models > 1 && x.elements() > x.columns;
  const Buffer<double> turned(by_feature ? size * models : 0);
  parallel_for_rows(by_feature ? size : 0, 1 << 12, threads, [&](Index first, Index count) {
    for (Index k = 0; k < models; ++k) {
      for (Index j = first; j < first + count; ++j)
        turned[j * models + k] = coefficients[k * size + j];
    }
  });

  const Chunks chunks(x);
  parallel_for(chunks.count(), threads, [&](Index chunk, int /*worker*/) {
    with_type(x.precision, [&]<class T>(T /*zero*/) {
      constexpr Index kAhead = 16;
      const Index last = x.row_starts[x.rows] - 1;
      for (Index i = chunks[chunk].first, end = i + chunks[chunk].count; i < end; ++i) {
        double* __restrict margins = out + i * models;
        if (!by_feature) {
          write_row_margins<T>(x, i, coefficients, 1, margins);
          continue;
        }
        std::copy_n(&turned[x.columns * models], models, margins);
        for (Index at = x.row_starts[i]; at < x.row_starts[i + 1]; ++at) {
          const double* next = &turned[x.indices[std::min(at + kAhead, last)] * models];
          __builtin_prefetch(next);
          __builtin_prefetch(next + models - 1);
          const double value = static_cast<const T*>(x.data)[at];
          const double* weights = &turned[x.indices[at] * models];
          for (Index k = 0; k < models; ++k) margins[k] += value * weights[k];
        }
      }
    });
  });
}

void run_any_epoch(const Problem& problem, const EpochRule& rule, std::span<const Index> order,
                   std::span<double> coefficients) {
  with_type(problem.x.precision,
            [&](auto zero) { run_epoch_of<decltype(zero)>(problem, rule, order, coefficients); });
}

}  // namespace fastlogit::cpu
