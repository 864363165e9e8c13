#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fastlogit/loss.h"
#include "fastlogit/matrix.h"

#pragma GCC visibility push(default)
namespace fastlogit {

/// What becomes of a row with a missing feature.
enum class Missing {
  mean,   ///< A number takes the training mean, and a missing category is a level.
  drop,   ///< Training leaves the row out, and prediction gives it no result.
  error,  ///< The file is refused.
};

/// What becomes of labels or levels that differ only in letter case.
enum class LetterCase { error, keep, fold };

/// How one column of a table becomes features.
struct InputColumn {
  std::string name;
  Index position = 0;          ///< In the training table, from 0.
  std::optional<double> mean;  ///< Stands in for a missing number.
  /// Each has an indicator feature. Empty for a column of numbers.
  std::vector<std::string> levels;
  bool baseline = false;       ///< The first level has no feature.
  bool marks_missing = false;  ///< One more feature is 1 where the cell is missing.

  [[nodiscard]] bool is_category() const { return !levels.empty(); }
  [[nodiscard]] Index features() const {
    return (is_category() ? std::ssize(levels) - (baseline ? 1 : 0) : 1) + (marks_missing ? 1 : 0);
  }
  bool operator==(const InputColumn&) const = default;
};

/// What prediction needs to encode a file as training did.
struct TableShape {
  bool named = false;  ///< The columns' names came from a header.
  Index columns = 0;
  std::optional<Index> label_column;
  /// In the order of their features. Empty if feature j is simply column j.
  std::vector<InputColumn> inputs;
  Missing missing = Missing::mean;
  LetterCase letter_case = LetterCase::error;
  /// 0 or 1 if the table was a LIBSVM file. Each feature's name is then its index.
  std::optional<Index> index_base;
  std::optional<std::string> label_name;  ///< If the table had a header.

  bool operator==(const TableShape&) const = default;
};

struct Model {
  Loss loss = Loss::logistic;
  /// Of two, the second is positive. Empty for the squared loss.
  std::vector<std::string> classes;
  std::vector<std::string> features;
  /// A value for each feature: in one row, or with three or more classes in a row for each.
  std::vector<std::vector<double>> coefficients;
  std::vector<double> intercepts;  ///< One for each row of coefficients.
  TableShape table;
  bool interrupted = false;  ///< Its fit was stopped before the end.

  bool operator==(const Model&) const = default;
};

/// Throws InputError, naming the file and the fault, unless it holds a whole, valid model. A
/// checkpoint holds one.
Model load_model(const std::string& path);

/// Writes JSON that gives back every bit. A file is replaced whole or not at all; "-" is standard
/// output.
void save_model(const Model& model, const std::string& path);

}  // namespace fastlogit
#pragma GCC visibility pop
