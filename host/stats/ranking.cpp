#include "stats/ranking.h"

#include <array>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>

#include "core/threads.h"

namespace fastlogit {
namespace {

struct Scored {
  double score;
  double weight;
};

/// The rows of one side, from the highest score down.
class Side {
 public:
  void fill(const double* scores, Index step, std::span<const double> labels, double label,
            bool equal, std::span<const double> weights) {
    // Every row is written and only some are kept, since a branch on the label cannot be predicted.
    rows_.resize(
        1 + std::ranges::count_if(labels, [&](double own) { return (own == label) == equal; }));
    std::size_t size = 0;
    for (Index i = 0; i < std::ssize(labels); ++i) {
      rows_[size] = {scores[i * step], weights[i]};
      size += (labels[i] == label) == equal ? 1 : 0;
    }
    rows_.back() = {-HUGE_VAL, 0};
    boost::sort::pdqsort_branchless(
        rows_.begin(), rows_.end() - 1,
        [](const Scored& a, const Scored& b) { return a.score > b.score; });
    for (const Scored& row : rows_) total += row.weight;
  }

  [[nodiscard]] double top() const { return rows_[next_].score; }

  /// Takes the rows that have this score, and returns their weight.
  double take(double score) {
    const double before = taken;
    for (; rows_[next_].score == score; ++next_) taken += rows_[next_].weight;
    return taken - before;
  }

  double total = 0;
  double taken = 0;

 private:
  std::vector<Scored> rows_;  // The last is a sentinel.
  std::size_t next_ = 0;
};

}  // namespace

ClassMetrics rank_rows(const double* scores, Index step, std::span<const double> labels,
                       double positive, std::span<const double> weights, int threads) {
  std::array<Side, 2> sides;
  parallel_for(2, labels.size() > 10000 ? threads : 1, [&](Index side, int /*worker*/) {
    sides[side].fill(scores, step, labels, positive, side == 1, weights);
  });
  auto& [others, own] = sides;
  ClassMetrics metrics{.support = own.total};
  if (own.total == 0) return metrics;

  // Rows that tie are one step of the curve, so each tied pair counts a half.
  double area = 0;
  double precision = 0;
  double drawn = 0;
  Curve roc = {{0, 0}};
  for (double score = 0; (score = std::max(own.top(), others.top())) > -HUGE_VAL;) {
    const double hits = own.take(score);
    area += others.take(score) * (own.taken - hits / 2);
    if (hits > 0) precision += hits * own.taken / (own.taken + others.taken);
    const double along = others.taken * own.total + own.taken * others.total;
    if (along - drawn <= 0.004 * own.total * others.total) continue;
    roc.emplace_back(others.taken / others.total, own.taken / own.total);
    drawn = along;
  }
  metrics.average_precision = precision / own.total;
  if (others.total == 0) return metrics;
  metrics.auc = area / (own.total * others.total);
  roc.emplace_back(1, 1);
  metrics.roc = std::move(roc);
  return metrics;
}

}  // namespace fastlogit
