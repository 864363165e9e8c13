#pragma once

#include <gmock/gmock.h>

#include "fastlogit/fastlogit.h"
#include "support/files.h"

namespace fastlogit {

/// Each row's features, then its label.
inline std::vector<double> cells_of(const Dataset& data) {
  std::vector<double> cells;
  const MatrixView labels{data.labels, data.x.precision};
  for (Index i = 0; i < data.x.rows; ++i) {
    for (Index j = 0; j < data.x.columns; ++j) cells.push_back(data.x.at(i, j));
    if (data.labels != nullptr) cells.push_back(labels.element(i));
  }
  return cells;
}

/// A model of all zeros that encodes files as `data` was encoded.
inline Model model_for(const Dataset& data) {
  const std::size_t rows = data.classes.size() > 2 ? data.classes.size() : 1;
  return {Loss::logistic,
          data.classes,
          data.features,
          std::vector(rows, std::vector<double>(data.features.size())),
          std::vector<double>(rows),
          data.table};
}

/// Reads text as files.
class Tables : public testing::Test {
 protected:
  Dataset read(const std::string& text, const ColumnOptions& columns = {},
               const FileOptions& file = {}) {
    return read_training_data(scratch_.write("t.csv", text), Loss::logistic, columns, file);
  }
  std::string complaint(const std::string& text, const ColumnOptions& columns = {},
                        const FileOptions& file = {}) {
    return refusal([&] { read(text, columns, file); });
  }
  /// Through a model file, as the program does.
  Dataset read_like(const Dataset& trained, const std::string& text, const FileOptions& file = {}) {
    save_model(model_for(trained), scratch_.path("m.json"));
    return read_prediction_data(scratch_.write("p.csv", text), load_model(scratch_.path("m.json")),
                                file);
  }

  Scratch scratch_;
};

}  // namespace fastlogit
