#include "core/label_summary.h"

#include "core/backend.h"
#include "core/threads.h"

namespace fastlogit {
namespace {

/// Sums are of distances from the first label, so that a large offset does not cancel.
template <class T, class WeightOf>
LabelSummary summarise_run(const T* labels, Index rows, Index classes, const WeightOf& weight_of) {
  const double origin = labels[0];
  double total = 0;
  double least = HUGE_VAL;
  double greatest = 0;
  double sum = 0;
  double squares = 0;
#pragma omp simd reduction(+ : total, sum, squares) reduction(min : least) reduction(max : greatest)
  for (Index i = 0; i < rows; ++i) {
    const double weight = weight_of(i);
    const double offset = labels[i] - origin;
    const double positive = weight > 0 ? weight : HUGE_VAL;
    total += weight;
    least = positive < least ? positive : least;
    greatest = weight > greatest ? weight : greatest;
    sum += weight * offset;
    squares += weight * offset * offset;
  }
  const double offset = total > 0 ? sum / total : 0;
  LabelSummary summary{rows,
                       {total, total / static_cast<double>(rows), least, greatest},
                       origin + offset,
                       total > 0 ? std::max(squares / total - offset * offset, 0.0) : 0,
                       std::vector<double>(classes > 1 ? classes : 0)};
  for (Index i = 0; i < rows && classes > 1; ++i)
    summary.class_weights[static_cast<Index>(labels[i])] += weight_of(i);
  return summary;
}

}  // namespace

void LabelSummary::merge(const LabelSummary& other) {
  if (other.rows == 0) return;
  const double total = weights.total + other.weights.total;
  const double share = total > 0 ? other.weights.total / total : 0;
  const double apart = other.mean - mean;
  variance = (1 - share) * (variance + share * apart * apart) + share * other.variance;
  mean += share * apart;
  rows += other.rows;
  weights = {total, total / static_cast<double>(rows), std::min(weights.least, other.weights.least),
             std::max(weights.greatest, other.weights.greatest)};
  class_weights.resize(other.class_weights.size());
  for (std::size_t k = 0; k < class_weights.size(); ++k) class_weights[k] += other.class_weights[k];
}

LabelSummary label_summary_of(const Problem& problem, Index classes, int threads) {
  const Index run = std::max<Index>(divide_up(problem.x.rows, 256), 1 << 16);
  std::vector<LabelSummary> parts(divide_up(problem.x.rows, run));
  parallel_for_rows(problem.x.rows, run, threads, [&](Index first, Index rows) {
    parts[first / run] = with_type(problem.x.precision, [&]<class T>(T /*zero*/) {
      const T* labels = static_cast<const T*>(problem.labels) + first;
      if (problem.row_weights == nullptr)
        return summarise_run(labels, rows, classes, [](Index /*row*/) { return 1.0; });
      const T* weights = static_cast<const T*>(problem.row_weights) + first;
      return summarise_run(labels, rows, classes, [weights](Index row) { return weights[row]; });
    });
  });
  LabelSummary all;
  for (const LabelSummary& part : parts) all.merge(part);
  return all;
}

}  // namespace fastlogit
