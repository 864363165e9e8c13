#pragma once

#include <optional>
#include <vector>

#include "fastlogit/dataset.h"
#include "fastlogit/devices.h"

#pragma GCC visibility push(default)
namespace fastlogit {

struct PredictOptions {
  /// Of two classes, a row is positive when its probability exceeds this. Default: 0.5.
  std::optional<double> threshold;
  MachineOptions machine;
};

/// Throws InputError unless the options suit a model with this many classes.
void validate(const PredictOptions& options, Index classes);

struct Predictions {
  /// intercept + x·w, for each row and each row of coefficients: the log-odds, the classes' scores,
  /// or the least-squares estimate.
  std::vector<double> values;
  /// For the logistic loss: each row's position in `Model::classes`, and rows × classes chances.
  std::vector<int> classes;
  std::vector<double> probabilities;
};

/// For callers with arrays of their own. `coefficients` holds each model's weights and then its
/// intercept, and `out` takes rows × models margins.
void write_margins(const MatrixView& x, std::span<const double> coefficients, std::span<double> out,
                   const MachineOptions& machine = {});

/// `out` takes rows × classes chances. With three or more classes it may be `margins`.
void write_probabilities(std::span<const double> margins, Index classes, std::span<double> out,
                         std::optional<int> threads = {});

/// Checks a model once, for use on many data sets and threads.
class Predictor {
 public:
  explicit Predictor(const Model& model, const PredictOptions& options = {});

  /// The columns of `data` must be the model's features, in its order.
  Predictions operator()(const Dataset& data) const;
  /// `Predictions::values` alone.
  [[nodiscard]] std::vector<double> margins(const Dataset& data) const;

 private:
  std::vector<double> coefficients_;
  Index features_;
  Index classes_;
  PredictOptions options_;
};

inline Predictions predict(const Model& model, const Dataset& data,
                           const PredictOptions& options = {}) {
  return Predictor(model, options)(data);
}

}  // namespace fastlogit
#pragma GCC visibility pop
