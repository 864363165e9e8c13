// Stochastic steps on dense rows, in float64.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/epoch.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>

#include <algorithm>
#include <vector>

#include "core/arithmetic.h"

#include "core/row_loss.h"
#include "cpu/kernels.h"
#include "cpu/row_reader-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

constexpr Index kRowsAhead = 8;  // Rows that are not neighbours are each a cache miss.

/// to = keep · to + factor · x
template <class T>
HWY_INLINE void blend(double keep, double* to, double factor, const T* x, Index count) {
  for_each_vector(Doubles(), count, [&](auto d, Index j) HWY_ATTR {
    const auto kept = hn::Mul(hn::Set(d, keep), hn::LoadU(d, to + j));
    hn::StoreU(hn::MulAdd(hn::Set(d, factor), load_widened(d, x + j), kept), d, to + j);
  });
}

template <class T>
void run_epoch_of(const Problem& problem, const EpochRule& rule, std::span<const Index> order,
                  double* model) {
  const Index features = problem.x.columns;
  const T* labels = static_cast<const T*>(problem.labels);

  RowReader<T> reader(problem.x);
  std::vector<double> sum(features);
  for (Index first = 0, batch = 0; first < std::ssize(order); first += rule.batch_size, ++batch) {
    const Index size = std::min(rule.batch_size, std::ssize(order) - first);
    const double step = rule.schedule.at(rule.epoch, batch);
    const double share = step / static_cast<double>(size);
    double errors = 0;
    for (Index at = first; at < first + size; ++at) {
      if (at + kRowsAhead < std::ssize(order)) {
        reader.prefetch(order[at + kRowsAhead]);
        hwy::Prefetch(labels + order[at + kRowsAhead]);
      }
      const Index i = order[at];
      const T* row = reader[i];
      const double error = problem.weight_of<T>(i) *
                           row_error<double>(rule.loss, margin_of(row, model, features), labels[i]);
      errors += error;
      if (size == 1) {
        blend(1 - step * rule.l2, model, -share * error, row, features);
      } else {
        blend(at == first ? 0 : 1, sum.data(), error, row, features);
      }
    }
    if (size > 1) blend(1 - step * rule.l2, model, -share, sum.data(), features);
    if (rule.fit_intercept) model[features] -= share * errors;
  }
}

void run_epoch(const Problem& problem, const EpochRule& rule, std::span<const Index> order,
               std::span<double> coefficients) {
  with_type(problem.x.precision, [&](auto zero) {
    run_epoch_of<decltype(zero)>(problem, rule, order, coefficients.data());
  });
}

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fastlogit::cpu {

HWY_EXPORT(run_epoch);
void run_epoch(const Problem& problem, const EpochRule& rule, std::span<const Index> order,
               std::span<double> coefficients) {
  HWY_DYNAMIC_DISPATCH(run_epoch)(problem, rule, order, coefficients);
}

}  // namespace fastlogit::cpu
#endif
