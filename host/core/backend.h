// The interface between solvers and hardware. A Backend is opened on one Problem and makes one
// pass over it a call. Coefficients are float64 and come as K models, one after another; a model
// is its `features` weights and then its intercept.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "core/label_summary.h"
#include "core/portable.h"
#include "core/sampling.h"
#include "fastlogit/loss.h"
#include "fastlogit/matrix.h"

namespace fastlogit {

/// Borrowed rows: at least one, with at least one feature. The vectors have the precision of `x`.
struct Problem {
  MatrixView x;
  const void* labels = nullptr;       ///< One a row. May be null if only margins are asked for.
  const void* row_weights = nullptr;  ///< One a row. Null means 1.
  const void* folds = nullptr;        ///< One a row, from 0. Only for cross-validation.

  template <class T>
  [[nodiscard]] T weight_of(Index row) const {
    return row_weights == nullptr ? 1 : static_cast<const T*>(row_weights)[row];
  }

  [[nodiscard]] Problem slice(Index first, Index count) const {
    const auto from_first = [&](const void* vector) {
      return vector == nullptr ? nullptr
                               : static_cast<const char*>(vector) + first * bytes_of(x.precision);
    };
    return {x.slice(first, count), from_first(labels), from_first(row_weights), from_first(folds)};
  }
};

enum class RowValues { labels, weights, folds };

/// The rows that count for group g of a pass's models: all, those outside fold g, or those in it.
enum class FoldRows { all, others, own };

/// How margins become losses. Each `classes` models in a row are a group. A group of three or more
/// is a softmax, a label is then a position in the group, and its first model's sums hold its loss.
struct PassRule {
  Loss loss = Loss::logistic;
  Index classes = 1;
  FoldRows folds = FoldRows::all;
};

struct PassRequest {
  Loss loss = Loss::logistic;
  std::span<const double> coefficients;
  /// Subtracted from each row before anything is multiplied: z = intercept + (x - shift)·w, and the
  /// gradient is that of the shifted rows. Empty means 0. Each value must be exact in the
  /// precision of `x`. Sparse rows take none: their arithmetic is all float64.
  std::span<const double> shift;
  Index classes = 1;
  FoldRows folds = FoldRows::all;

  [[nodiscard]] PassRule rule() const { return {loss, classes, folds}; }
};

/// Unpenalised sums over rows, so those of two sets of rows add up element by element.
struct PassSums {
  Index features = 0;
  /// For each model: the gradient by each weight, the gradient by the intercept, the loss.
  std::vector<double> values;

  FASTLOGIT_PORTABLE static constexpr Index per_model(Index features) { return features + 2; }

  PassSums(Index feature_count, Index model_count)
      : features(feature_count), values(model_count * per_model(feature_count)) {}

  [[nodiscard]] Index models() const { return std::ssize(values) / per_model(features); }
  [[nodiscard]] std::span<const double> gradient(Index model = 0) const {
    return std::span(values).subspan(model * per_model(features), features + 1);
  }
  [[nodiscard]] double loss(Index model = 0) const {
    return values[model * per_model(features) + features + 1];
  }
};

/// One model on standardised rows: a = ((x - shift) · scale, 1), and z = intercept + (x - shift)·w.
/// `shift` is exact in the precision of `x`, and neither it nor `scale` is empty.
struct CurvatureRequest {
  Loss loss = Loss::logistic;
  std::span<const double> coefficients;
  std::span<const double> shift;
  std::span<const double> scale;
  /// For a Hessian: if not empty, each row's curvature in place of the loss's.
  std::span<const double> curvatures;

  /// Whether a row's importance depends on its features.
  [[nodiscard]] bool margins_matter() const {
    return loss == Loss::logistic && any_nonzero(coefficients.first(scale.size()));
  }
  [[nodiscard]] bool scores_need_rows() const { return margins_matter() || any_nonzero(scale); }

  static bool any_nonzero(std::span<const double> values) {
    return std::ranges::any_of(values, [](double value) { return value != 0; });
  }
};

/// The step for batch i of epoch k is min(cap, decay / (1 + k + i) + floor).
struct StepSchedule {
  double decay = 0;
  double floor = 0;
  double cap = std::numeric_limits<double>::infinity();

  [[nodiscard]] FASTLOGIT_PORTABLE double at(Index epoch, Index batch) const {
    const double step = decay / static_cast<double>(1 + epoch + batch) + floor;
    return step < cap ? step : cap;
  }
};

/// For each batch: w -= step · (mean over the batch of weight · error · x + l2 · w).
struct EpochRule {
  Loss loss = Loss::logistic;
  Index epoch = 0;
  Index batch_size = 1;  ///< The last batch may be shorter.
  StepSchedule schedule;
  double l2 = 0;  ///< One row's share of the penalty. It never applies to the intercept.
  bool fit_intercept = true;
  Index classes = 1;

  /// Kernels that keep the weights as a scale times stored values apply the scale below this.
  static constexpr double kLeastScale = 1e-9;
};

/// Row weights do not enter. The mean is not finite if a value in the column is not.
struct ColumnSummary {
  double mean = 0;
  double variance = 0;  ///< The mean squared distance from the mean.
  double minimum = 0;
  double maximum = 0;

  /// From Σ(x - origin) and Σ(x - origin)². Any value of the column is a good origin: it is at most
  /// √rows deviations from the mean, so a large offset cannot cancel the variance away.
  static ColumnSummary from_sums(Index rows, double origin, double sum, double sum_of_squares,
                                 double minimum, double maximum) {
    const double offset = sum / static_cast<double>(rows);
    const double variance = sum_of_squares / static_cast<double>(rows) - offset * offset;
    return {origin + offset, variance < 0 ? 0 : variance, minimum, maximum};
  }

  /// Makes this summary of `rows` rows cover the `other_rows` rows of `other` too.
  void merge(Index rows, const ColumnSummary& other, Index other_rows) {
    const double share = static_cast<double>(other_rows) / static_cast<double>(rows + other_rows);
    const double apart = other.mean - mean;
    variance = (1 - share) * (variance + share * apart * apart) + share * other.variance;
    mean += share * apart;
    minimum = rows == 0 ? other.minimum : std::min(minimum, other.minimum);
    maximum = rows == 0 ? other.maximum : std::max(maximum, other.maximum);
  }

  [[nodiscard]] double mean_square() const { return variance + mean * mean; }
  [[nodiscard]] double largest_magnitude() const { return maximum > -minimum ? maximum : -minimum; }
};

struct MatrixShape {
  MatrixShape(const MatrixView& x)  // NOLINT(google-explicit-constructor)
      : rows(x.rows),
        features(x.columns),
        elements(x.rows == 0 ? 0 : x.elements()),
        precision(x.precision),
        sparse(x.is_sparse()) {}

  Index rows;
  Index features;
  Index elements;
  Precision precision;
  bool sparse;
};

/// The same calls on the same machine give the same bits. One call at a time.
class Backend {
 public:
  explicit Backend(const MatrixShape& shape, Cluster cluster = {})
      : shape_(shape), cluster_(std::move(cluster)) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] const MatrixShape& shape() const { return shape_; }
  [[nodiscard]] Index rows() const { return shape_.rows; }
  [[nodiscard]] Index features() const { return shape_.features; }
  [[nodiscard]] Precision precision() const { return shape_.precision; }
  [[nodiscard]] Index elements() const { return shape_.elements; }
  [[nodiscard]] bool is_sparse() const { return shape_.sparse; }
  /// The processes that share the rows. Sums are over all of them, and arrays of one value a row
  /// are of this one's rows.
  [[nodiscard]] const Cluster& cluster() const { return cluster_; }

  [[nodiscard]] Index models_in(std::span<const double> coefficients) const {
    return std::ssize(coefficients) / (features() + 1);
  }

  /// Loss and gradient of each model. Products may be in the data's precision. A non-finite value
  /// in X always gives a non-finite gradient, so valid data needs no pass of its own to check it.
  virtual PassSums evaluate(const PassRequest& request) = 0;

  /// Writes rows × K margins, row by row, computed in float64.
  virtual void margins(std::span<const double> coefficients, std::span<double> out) = 0;

  /// Updates one group of models in place, in float64, visiting the rows in `order`.
  virtual void epoch(const EpochRule& rule, std::span<const Index> order,
                     std::span<double> coefficients) = 0;

  virtual std::vector<ColumnSummary> summarise_columns() = 0;
  virtual LabelSummary summarise_labels(Index classes) = 0;
  /// Empty if the problem has none.
  virtual std::vector<double> row_values(RowValues which) = 0;
  std::vector<double> labels() { return row_values(RowValues::labels); }

  /// Σ weight · curvature(z) · a·aᵀ, as a row-major square of side features + 1 whose upper
  /// triangle is 0. Products are in float64 if the data or `products` is.
  virtual std::vector<double> hessian(const CurvatureRequest& request, Precision products) = 0;

  /// A back end of the same kind on a weighted sample of the rows, or null if none is drawn. A
  /// row's squared norm is ‖a‖². The sample must not outlive this back end.
  virtual std::unique_ptr<Backend> sample(const CurvatureRequest& request,
                                          const SampleDraw& draw) = 0;

  /// Visits this process's rows in runs that fit in memory, for work that takes a value a row.
  virtual void for_each_part(const std::function<void(Backend&)>& visit) { visit(*this); }

  /// If it copies its rows, starts to copy others of the same shape, and returns true. They are not
  /// needed afterwards. `first_row` is for messages.
  virtual bool reload(const Problem& /*problem*/, Index /*first_row*/) { return false; }

  /// Keeps something, such as the memory that its rows are in, for as long as it lives.
  void own(std::shared_ptr<const void> memory) { memory_ = std::move(memory); }

 private:
  MatrixShape shape_;
  Cluster cluster_;
  std::shared_ptr<const void> memory_;
};

}  // namespace fastlogit
