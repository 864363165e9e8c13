// A run's results as rows of cells, for the terminal and for the page alike.
#pragma once

#include <string>
#include <vector>

#include "report/columns.h"
#include "report/report.h"

namespace fastlogit {

struct TextTable {
  TextRows rows;
  std::string
      alignment;  ///< As `align_columns` takes it. Its last letter goes for any further columns.
  bool has_header = false;
};

/// `more` ends the first row.
TextTable dataset_table(const Dataset& data, Index rows, const std::string& more = "");
TextTable summary_table(const TrainingRun& run);
std::string tables_text(const std::vector<TextTable>& tables);

/// Empty without cross-validation.
TextTable folds_table(const TrainingRun& run);
/// The terms with their statistics if there are any, and otherwise the first `most` weights.
std::vector<TextTable> model_tables(const TrainResult& result, std::size_t most);
/// The figures, those of each class, and the confusion matrix.
std::vector<TextTable> metrics_tables(const Measured& measured);

}  // namespace fastlogit
