#include "fastlogit/evaluate.h"

#include <algorithm>
#include <format>

#include "core/number_text.h"
#include "core/row_sample.h"
#include "core/text.h"
#include "core/threads.h"
#include "fastlogit/error.h"
#include "stats/metrics.h"

namespace fastlogit {

Evaluator::Evaluator(const Model& model, const PredictOptions& options)
    : predictor_(model, options),
      classes_(model.classes),
      threshold_(options.threshold.value_or(0.5)) {}

void Evaluator::add(const Dataset& data, const std::vector<double>& margins) {
  if (data.labels == nullptr) throw InputError(data.source + ": evaluation needs labels");
  if (classes_.empty() && !data.classes.empty())
    throw InputError(data.source + ": its labels are classes, and the model fits numbers");
  // A batch has no classes of its own: its labels are already positions in the model's.
  std::vector<Index> positions;
  positions.reserve(data.classes.size());
  for (const std::string& name : data.classes)
    positions.push_back(std::ranges::find(classes_, name) - classes_.begin());
  const Index models = std::ssize(margins) / data.x.rows;
  const MatrixView labels = as_column({data.x}, data.labels);
  const MatrixView weights = as_column({data.x}, data.weights);
  for (Index i = 0; i < data.x.rows; ++i) {
    const double weight = data.weights == nullptr ? 1 : weights.element(i);
    if (weight == 0) continue;
    const double own = labels.element(i);
    const double label =
        positions.empty() ? own : static_cast<double>(positions[static_cast<Index>(own)]);
    if (!classes_.empty() && !(label >= 0 && label < static_cast<double>(classes_.size()) &&
                               label == std::floor(label))) {
      throw InputError(std::format(
          "{}: training never saw the label {}; its classes are {}", data.source,
          positions.empty() ? format_number(own) : quote(data.classes[static_cast<Index>(own)]),
          quote_list(classes_)));
    }
    for (Index k = 0; k < models; ++k) margins_.push_back(margins[i * models + k]);
    labels_.push_back(label);
    weights_.push_back(weight);
  }
}

Metrics Evaluator::measure(std::optional<int> threads) const {
  if (labels_.empty()) throw InputError("no row has a label and a weight above 0");
  return measure_rows({margins_, labels_, weights_}, classes_, threshold_, thread_count(threads));
}

Metrics evaluate(const Model& model, const Dataset& data, const PredictOptions& options) {
  Evaluator evaluator(model, options);
  evaluator.add(data, evaluator.margins(data));
  return evaluator.measure(options.machine.threads);
}

}  // namespace fastlogit
