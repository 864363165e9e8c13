#include "solver/objective.h"

#include <algorithm>
#include <cmath>

namespace fastlogit {

bool Evaluation::finite() const {
  return std::isfinite(value) &&
         std::ranges::all_of(gradient, [](double g) { return std::isfinite(g); });
}

double Objective::penalty(std::span<const double> coefficients) const {
  const Index size = std::ssize(coefficients) / classes;
  double sum = 0;
  for (Index k = 0; k < classes; ++k) {
    for (const double w : coefficients.subspan(k * size, size - 1))
      sum += l2 * w * w / 2 + l1 * std::abs(w);
  }
  return sum;
}

Evaluation Objective::evaluate(Backend& backend, std::span<const double> coefficients,
                               std::span<const double> shift) const {
  const PassSums sums = backend.evaluate({loss, coefficients, shift, classes});
  Evaluation at{sums.loss() + penalty(coefficients)};
  for (Index k = 0; k < classes; ++k) {
    const Index first = std::ssize(at.gradient);
    at.gradient.insert(at.gradient.end(), sums.gradient(k).begin(), sums.gradient(k).end());
    for (Index j = first; j < first + backend.features(); ++j)
      at.gradient[j] += l2 * coefficients[j];
    if (!fit_intercept) at.gradient.back() = 0;
  }
  return at;
}

void History::add(Index iteration, double value) {
  constexpr std::size_t kMostPoints = 1000;
  last_ = {iteration, value};
  if (iteration % stride_ == 0) points_.push_back(last_);
  if (points_.size() < kMostPoints) return;
  stride_ *= 2;
  std::erase_if(points_,
                [&](const auto& point) { return static_cast<Index>(point.first) % stride_ != 0; });
}

std::vector<std::pair<double, double>> History::points() const {
  std::vector<std::pair<double, double>> all = points_;
  if (!all.empty() && all.back() != last_) all.push_back(last_);
  return all;
}

}  // namespace fastlogit
