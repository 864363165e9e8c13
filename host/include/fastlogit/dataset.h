#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fastlogit/cluster.h"
#include "fastlogit/model.h"

#pragma GCC visibility push(default)
namespace fastlogit {

/// What a reader decided that the user should know.
struct Reading {
  struct LeftOut {
    std::string column;
    std::string reason;
  };
  struct Filled {
    std::string column;
    Index cells = 0;
  };
  std::vector<LeftOut> left_out;
  std::vector<Filled> filled;
  Index unlabelled_rows = 0;  ///< These three count rows that were dropped.
  Index incomplete_rows = 0;
  Index weightless_rows = 0;
  std::vector<std::string> notes;
};

/// Throws InputError unless the view has a row and a column, and its parts fit together.
void require_valid(const MatrixView& x);

/// A design matrix with what is known of its rows and columns. Copies share the memory.
struct Dataset {
  MatrixView x;
  /// One a row, in the precision of `x`: a position in `classes`, or the value to fit. Null if
  /// none.
  const void* labels = nullptr;
  const void* weights = nullptr;  ///< One a row, in the precision of `x`. Null means 1.
  std::vector<std::string>
      classes;  ///< Of two, the second is positive. Empty for the squared loss.
  std::vector<std::string> features;
  TableShape table;
  std::string source;  ///< The file, for messages.
  std::string label;   ///< The label's column or file.
  Reading reading;
  /// Says where a row is in its file, if that is not simply its number.
  std::function<std::string(Index)> place;
  /// Rows that were set aside, and encoded as these are.
  std::shared_ptr<const Dataset> holdout;
  double load_seconds = 0;
  std::vector<std::shared_ptr<const void>> storage;
  /// The table's header, and where its weights were.
  std::vector<std::string> columns;
  std::optional<Index> weights_column;

  /// The processes that hold the other rows. This one may then hold none.
  Cluster cluster;
  Index first_row = 0;
  Index other_rows = 0;

  [[nodiscard]] Index all_rows() const { return x.rows + other_rows; }

  /// Makes these rows one run of a data set that `processes` hold in the order of their ranks. All
  /// must call this, with the same features and classes.
  void share(const Cluster& processes);

  /// Borrows `x` for prediction.
  static Dataset borrow(const MatrixView& x);

  /// Borrows `x` and copies `labels`, one column of either precision. For the logistic loss each
  /// value is a class.
  static Dataset borrow(const MatrixView& x, const MatrixView& labels, Loss loss = Loss::logistic);

  /// Copies one column of labels. Each value is a class, even if they look like measurements.
  void set_classes(const MatrixView& column);

  /// Copies one column of weights. Throws InputError unless each is finite and not negative.
  void set_weights(const MatrixView& column);
};

}  // namespace fastlogit
#pragma GCC visibility pop
