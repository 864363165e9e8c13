#include <cmath>

#include "core/number_text.h"
#include "core/text.h"
#include "report/report.h"
#include "table/cells.h"

namespace fastlogit {
namespace {

/// A spreadsheet would run a cell that starts with = + - or @, so such text gets an apostrophe.
std::string csv_cell(const std::string& text) {
  std::string cell = printable(text);
  if (cell.find_first_of("=+-@") == 0 && !std::isfinite(parse_number(cell).value_or(NAN))) {
    cell.insert(0, 1, '\'');
  }
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

PredictionCsv::PredictionCsv(const Model& model) : columns_("prediction") {
  for (const std::string& name : model.classes) {
    columns_ += ',' + csv_cell("p_" + name);
    classes_.push_back(csv_cell(name));
  }
}

std::string PredictionCsv::header(const Batch& batch) const {
  std::string text;
  for (const std::string& name : batch.kept_names) text += csv_cell(name) + ',';
  return text + columns_ + '\n';
}

std::string PredictionCsv::rows(const Batch& batch, const Predictions& predictions) const {
  const Index kept = std::ssize(batch.kept_names);
  const Index classes = std::ssize(classes_);
  std::string text;
  text.reserve(batch.data.x.rows * 24 * (classes + 1));
  auto incomplete = batch.incomplete.begin();
  for (Index i = 0; i < batch.data.x.rows; ++i) {
    for (Index k = 0; k < kept; ++k) text.append(csv_cell(batch.kept[i * kept + k])) += ',';
    if (incomplete != batch.incomplete.end() && *incomplete == i) {
      ++incomplete;
      // An empty line would be no row at all.
      text += kept + classes == 0 ? "\"\"" : std::string(classes, ',');
    } else if (classes == 0) {
      append_number(predictions.values[i], text);
    } else {
      text += classes_[predictions.classes[i]];
      for (Index k = 0; k < classes; ++k)
        append_number(predictions.probabilities[i * classes + k], text += ',');
    }
    text += '\n';
  }
  return text;
}

}  // namespace fastlogit
