// How well a model does on labelled rows. A figure that the rows leave undefined is absent.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "fastlogit/predict.h"

#pragma GCC visibility push(default)
namespace fastlogit {

using Curve = std::vector<std::pair<double, double>>;

/// One class against the rest.
struct ClassMetrics {
  double support = 0;  ///< The weight of its rows.
  std::optional<double> precision;
  std::optional<double> recall;
  std::optional<double> f1;
  std::optional<double> auc;
  std::optional<double> average_precision;
  Curve roc;  ///< False and true positive rates, thinned for drawing.
};

struct Metrics {
  Index rows = 0;
  double weight = 0;
  std::vector<std::string> classes;

  std::optional<double> log_loss;
  std::optional<double> accuracy;
  std::optional<double> brier;
  /// The positive class's; or for three or more, the means over the classes that have each figure.
  ClassMetrics overall;
  std::vector<ClassMetrics> by_class;          ///< For three or more.
  std::vector<std::vector<double>> confusion;  ///< Weight, by true and then by predicted class.
  /// In tenths of the probability of the positive class, or of the predicted one: its mean, and the
  /// share of rows that were that class.
  Curve calibration;

  std::optional<double> rmse;
  std::optional<double> r_squared;
};

/// Gathers the scores of any number of data sets, and then measures them together.
class Evaluator {
 public:
  explicit Evaluator(const Model& model, const PredictOptions& options = {});

  /// Threads may call this at once.
  [[nodiscard]] std::vector<double> margins(const Dataset& data) const {
    return predictor_.margins(data);
  }

  /// Throws InputError on a class that the model lacks. Rows of weight 0 do not count.
  void add(const Dataset& data, const std::vector<double>& margins);

  /// Throws InputError if no row counts.
  [[nodiscard]] Metrics measure(std::optional<int> threads = {}) const;

 private:
  Predictor predictor_;
  std::vector<std::string> classes_;
  double threshold_;
  std::vector<double> margins_;
  std::vector<double> labels_;
  std::vector<double> weights_;
};

Metrics evaluate(const Model& model, const Dataset& data, const PredictOptions& options = {});

}  // namespace fastlogit
#pragma GCC visibility pop
