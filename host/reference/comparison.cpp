#include "reference/comparison.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/arithmetic.h"
#include "core/threads.h"
#include "reference/reference_backend.h"
#include "reference/rows.h"

namespace fastlogit {
namespace {

// A first-order error bound. With ε the data's rounding unit:
//   a margin moves by δ = (4 + √features)·ε·Σ|x·w|,
//   a row's error by δ times the largest curvature within δ, and its loss by δ·|error|,
//   and a sum by γ·Σ|terms|.
// In a softmax, a class's log-odds move by twice the largest δ, and by ε for each class.
// Back ends add a bounded run of rows in the data's precision and the rest in float64, and the
// reference adds all rows one by one, so γ = (8 + min(rows, 128))·ε + rows·ε₆₄.
PassSums rounding_bound(const Problem& problem, const PassRequest& request, Index models) {
  const reference::Rows data{problem, request.shift};
  const Index features = problem.x.columns;
  const auto rows = static_cast<double>(problem.x.rows);
  const double epsilon = epsilon_of(problem.x.precision);
  const double gamma =
      (8 + std::min(rows, 128.0)) * epsilon + rows * epsilon_of(Precision::float64);
  // exp underflows to zero a little before the smallest normal number.
  const double underflow = with_type(problem.x.precision, [](auto zero) -> double {
    return 4 * std::numeric_limits<decltype(zero)>::min();
  });

  PassSums bound(features, models);
  const Index classes = request.classes;
  for (Index i = 0; i < problem.x.rows; ++i) {
    const std::vector<double> margins = data.margins(i, request.coefficients);
    for (Index first = 0; first < models; first += classes) {
      double magnitude = 0;
      for (Index k = first; k < first + classes; ++k) {
        double terms = 0;
        data.for_each(i, [&](Index j, double x) {
          terms += std::abs(x * request.coefficients[k * (features + 1) + j]);
        });
        magnitude = std::max(magnitude, terms);
      }
      double delta = (4 + std::sqrt(static_cast<double>(features))) * epsilon * magnitude;
      if (classes > 1) delta = 2 * delta + static_cast<double>(classes) * epsilon;
      const auto z = std::span(margins).subspan(first, classes);
      const std::vector<double> errors = reference::errors_at(request.loss, z, data.label(i));
      const double weight = data.weight(i, request.folds, first / classes);
      for (Index k = 0; k < classes; ++k) {
        const bool labelled = classes == 1 || static_cast<double>(k) == data.label(i);
        const double error = std::abs(errors[k]);
        // For an unlikely class, its distance from the best is a cheap bound on the odds against
        // it.
        const double odds = classes == 1               ? z[0]
                            : labelled || error > 0.25 ? reference::odds_against(z, k)
                                                       : *std::ranges::max_element(z) - z[k];
        const double curvature =
            request.loss == Loss::squared ? 1 : std::min(0.25, std::exp(delta - std::abs(odds)));
        const double error_bound = weight * (curvature * delta + gamma * error + underflow);
        double* out = &bound.values[(first + k) * PassSums::per_model(features)];
        data.for_each(i, [&](Index j, double x) { out[j] += error_bound * std::abs(x); });
        if (!labelled) continue;
        const double loss = reference::loss_at(request.loss, z, data.label(i));
        bound.values[first * PassSums::per_model(features) + features + 1] +=
            weight * ((error + curvature * delta) * delta + gamma * loss +
                      static_cast<double>(classes) * underflow);
      }
    }
  }
  return bound;
}

}  // namespace

double worst_ratio(std::span<const double> actual, std::span<const double> expected,
                   std::span<const double> allowed) {
  constexpr double kFailed = std::numeric_limits<double>::infinity();
  if (actual.size() != expected.size() || allowed.size() != expected.size()) return kFailed;
  double worst = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double difference = std::abs(actual[i] - expected[i]);
    if (!std::isfinite(difference) || !std::isfinite(allowed[i])) return kFailed;
    if (difference > 0) worst = std::max(worst, difference / allowed[i]);
  }
  return worst;
}

ReferencePass::ReferencePass(const Problem& problem, const PassRequest& request, int threads,
                             const Cluster& cluster)
    : expected_(problem.x.columns, std::ssize(request.coefficients) / (problem.x.columns + 1)),
      allowed_(expected_) {
  // Sums add up, and so do their bounds. One part for each thread keeps the order fixed.
  const Index part_rows = std::max<Index>(divide_up(problem.x.rows, threads), 1);
  std::vector<std::array<PassSums, 2>> parts(threads, {expected_, allowed_});
  parallel_for_rows(problem.x.rows, part_rows, threads, [&](Index first, Index count) {
    const Problem part = problem.slice(first, count);
    parts[first / part_rows] = {open_reference_backend(part)->evaluate(request),
                                rounding_bound(part, request, expected_.models())};
  });
  for (const auto& [sums, bound] : parts) {
    for (std::size_t i = 0; i < sums.values.size(); ++i) {
      expected_.values[i] += sums.values[i];
      allowed_.values[i] += bound.values[i];
    }
  }
  cluster.combine(Combine::sum, expected_.values);
  cluster.combine(Combine::sum, allowed_.values);
}

}  // namespace fastlogit
