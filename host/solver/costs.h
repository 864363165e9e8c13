// What each way of modelling the curvature costs, in nanoseconds on one core of a 2020s server.
// Only the ratios matter. They depend on the shape alone, so the threads and the load change no
// choice.
#pragma once

#include <algorithm>

#include "core/backend.h"

namespace fastlogit {

class Costs {
 public:
  /// The Hessian and its factor take 24 bytes an entry, which is 400 MB at this width.
  static constexpr Index kWidestDense = 4096;

  static bool allows_hessian(Index features, Index classes, Index copies = 1) {
    const Index side = classes * features;
    return side <= kWidestDense && side * side * copies <= kWidestDense * kWidestDense &&
           classes <= 100;
  }

  Costs(const Backend& backend, Index models)
      : rows_(static_cast<double>(backend.rows())),
        features_(static_cast<double>(backend.features())),
        row_bytes_(features_ * static_cast<double>(bytes_of(backend.precision()))),
        models_(static_cast<double>(models)),
        elements_(static_cast<double>(backend.elements())),
        sparse_(backend.is_sparse()) {}

  [[nodiscard]] double pass() const {
    if (sparse_)
      return 1000 + elements_ * (1.5 + models_ / 2) + models_ * (3 * rows_ + 15 * features_);
    return 1000 +
           rows_ * (models_ + row_bytes_ / 25 + (models_ > 1 ? models_ * row_bytes_ / 100 : 0));
  }

  /// Forming and factorising the Hessian of this many rows and classes. A row of a softmax counts
  /// for about half of the pairs of classes.
  [[nodiscard]] double dense(Index rows, Index classes = 1) const {
    const auto count = static_cast<double>(classes);
    const double pairs = classes == 1 ? 1 : count * (count + 1) / 4;
    const double row = 20 + row_bytes_ / 10 + features_ * row_bytes_ / 300;
    const double side = count * features_;
    return pairs * static_cast<double>(rows) * row + side * side * (10 + side / 30);
  }

  /// So cheap that a fresh one at each step is the quickest way, or no matter.
  [[nodiscard]] bool trivial(double cost) const { return cost < 50e3 || cost < 0.3 * pass(); }

  /// The rows to sample, given a factor by which the usual number has grown: all of them if a
  /// sample would save little time or take much memory. With m rows, a step cuts the gap by about
  /// features / m.
  [[nodiscard]] Index sample_rows(double growth = 1) const {
    const double affordable =
        rows_ * std::min(1.0 / 48, 8 / features_) * elements_ / (rows_ * features_);
    const double wanted = growth * std::max({24 * (features_ + 1), 2000.0, affordable});
    const double most = std::max(rows_ / 8, std::min(rows_ / 3, 24e6 / row_bytes_));
    return static_cast<Index>(wanted <= most ? wanted : rows_);
  }

  /// The steps that L-BFGS should remember. Each takes 16 bytes a coordinate, and time to match.
  [[nodiscard]] std::size_t remembered_steps() const {
    const double bytes = 24e6 + elements_ * row_bytes_ / features_ / 8;
    return static_cast<std::size_t>(std::clamp(bytes / (16 * models_ * features_), 4.0, 20.0));
  }

 private:
  double rows_;
  double features_;
  double row_bytes_;
  double models_;
  double elements_;
  bool sparse_;
};

}  // namespace fastlogit
