#include "stats/metrics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/arithmetic.h"
#include "core/row_loss.h"
#include "core/threads.h"
#include "stats/ranking.h"

namespace fastlogit {
namespace {

std::optional<double> ratio(double part, double whole) {
  return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

void measure_estimates(const ScoredRows& rows, Metrics& metrics) {
  // Distances from the first label keep a constant label's variance at exactly 0.
  double offset = 0;
  for (Index i = 0; i < metrics.rows; ++i)
    offset += rows.weights[i] * (rows.labels[i] - rows.labels[0]) / metrics.weight;
  double residual = 0;
  double total = 0;
  for (Index i = 0; i < metrics.rows; ++i) {
    residual += rows.weights[i] * std::pow(rows.margins[i] - rows.labels[i], 2);
    total += rows.weights[i] * std::pow(rows.labels[i] - rows.labels[0] - offset, 2);
  }
  metrics.rmse = std::sqrt(residual / metrics.weight);
  if (total > 0) metrics.r_squared = 1 - residual / total;
}

struct Sums {
  struct Bin {
    double weight = 0;
    double chance = 0;
    double hits = 0;
  };
  double loss = 0;
  double squares = 0;
  std::array<Bin, 10> bins;

  void add_to_bin(double weight, double chance, bool hit) {
    Bin& bin = bins[std::min(static_cast<std::size_t>(10 * chance), bins.size() - 1)];
    bin = {bin.weight + weight, bin.chance + weight * chance, bin.hits + (hit ? weight : 0)};
  }
};

/// Writes each row's predicted class, and for softmax its chances.
Sums sum_rows(const ScoredRows& rows, Index classes, double cut, Index first, Index count,
              int* predicted, double* chances) {
  Sums sums;
  for (Index i = first; i < first + count; ++i) {
    const double weight = rows.weights[i];
    if (classes == 2) {
      const double error = row_error(Loss::logistic, rows.margins[i], rows.labels[i]);
      predicted[i] = rows.margins[i] > cut ? 1 : 0;
      sums.loss += weight * row_loss(Loss::logistic, rows.margins[i], rows.labels[i]);
      sums.squares += weight * error * error;
      sums.add_to_bin(weight, error + rows.labels[i], rows.labels[i] == 1);
      continue;
    }
    const double* z = &rows.margins[i * classes];
    double* row = chances + i * classes;
    const auto label = static_cast<Index>(rows.labels[i]);
    const Index best = softmax(z, classes, row);
    predicted[i] = static_cast<int>(best);
    sums.loss += weight * (z[best] - z[label] - std::log(row[best]));
    for (Index k = 0; k < classes; ++k)
      sums.squares += weight * std::pow(row[k] - (k == label ? 1 : 0), 2);
    sums.add_to_bin(weight, row[best], best == label);
  }
  return sums;
}

void add_sums(const std::vector<Sums>& parts, Metrics& metrics) {
  Sums all;
  for (const Sums& part : parts) {
    all.loss += part.loss;
    all.squares += part.squares;
    for (std::size_t b = 0; b < all.bins.size(); ++b) {
      const Sums::Bin& bin = part.bins[b];
      all.bins[b] = {all.bins[b].weight + bin.weight, all.bins[b].chance + bin.chance,
                     all.bins[b].hits + bin.hits};
    }
  }
  metrics.log_loss = all.loss / metrics.weight;
  metrics.brier = all.squares / metrics.weight;
  for (const Sums::Bin& bin : all.bins) {
    if (bin.weight > 0)
      metrics.calibration.emplace_back(bin.chance / bin.weight, bin.hits / bin.weight);
  }
}

ClassMetrics measure_class(const ScoredRows& rows, const Metrics& metrics, Index k,
                           const double* scores, Index step, int threads) {
  ClassMetrics own =
      rank_rows(scores, step, rows.labels, static_cast<double>(k), rows.weights, threads);
  double predicted = 0;
  for (const auto& row : metrics.confusion) predicted += row[k];
  const double hits = metrics.confusion[k][k];
  own.precision = ratio(hits, predicted);
  own.recall = ratio(hits, own.support);
  own.f1 = ratio(2 * hits, predicted + own.support);
  return own;
}

ClassMetrics mean_of(const std::vector<ClassMetrics>& classes) {
  ClassMetrics mean;
  for (const auto figure : {&ClassMetrics::precision, &ClassMetrics::recall, &ClassMetrics::f1,
                            &ClassMetrics::auc, &ClassMetrics::average_precision}) {
    double sum = 0;
    double count = 0;
    for (const ClassMetrics& each : classes) {
      sum += (each.*figure).value_or(0);
      count += each.*figure ? 1 : 0;
    }
    mean.*figure = ratio(sum, count);
  }
  return mean;
}

}  // namespace

Metrics measure_rows(const ScoredRows& rows, const std::vector<std::string>& classes,
                     double threshold, int threads) {
  Metrics metrics{std::ssize(rows.labels),
                  std::accumulate(rows.weights.begin(), rows.weights.end(), 0.0), classes};
  const Index count = std::ssize(classes);
  if (count == 0) {
    measure_estimates(rows, metrics);
    return metrics;
  }
  constexpr Index kTaskRows = 1 << 13;
  std::vector<int> predicted(metrics.rows);
  std::vector<double> chances(count > 2 ? rows.margins.size() : 0);
  std::vector<Sums> parts(divide_up(metrics.rows, kTaskRows));
  parallel_for_rows(metrics.rows, kTaskRows, threads, [&](Index first, Index size) {
    parts[first / kTaskRows] =
        sum_rows(rows, count, log_odds(threshold), first, size, predicted.data(), chances.data());
  });
  add_sums(parts, metrics);

  metrics.confusion.assign(count, std::vector<double>(count));
  for (Index i = 0; i < metrics.rows; ++i)
    metrics.confusion[static_cast<Index>(rows.labels[i])][predicted[i]] += rows.weights[i];
  double hits = 0;
  for (Index k = 0; k < count; ++k) hits += metrics.confusion[k][k];
  metrics.accuracy = hits / metrics.weight;

  if (count == 2) {
    // Margins still tell rows apart where probabilities have rounded to 0 or 1.
    metrics.overall = measure_class(rows, metrics, 1, rows.margins.data(), 1, threads);
    return metrics;
  }
  metrics.by_class.resize(count);
  parallel_for(count, threads, [&](Index k, int /*worker*/) {
    metrics.by_class[k] = measure_class(rows, metrics, k, &chances[k], count, 1);
  });
  metrics.overall = mean_of(metrics.by_class);
  return metrics;
}

}  // namespace fastlogit
