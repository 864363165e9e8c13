// Which columns of a table are the label and the features. Errors are InputError, without the
// file's name.
#pragma once

#include <string>
#include <vector>

#include "table/origin.h"

namespace fastlogit {

/// Positions in the first file's header.
struct Selection {
  std::vector<Index> inputs;
  std::optional<Index> label;
  std::optional<Index> weights;
  std::vector<bool> categorical;  ///< For every column.
  bool listed = false;            ///< The user named the inputs, so none is left out.
  std::vector<Reading::LeftOut> left_out;

  /// The inputs, then the label and the weights.
  [[nodiscard]] std::vector<Index> slots() const;
};

Selection choose_columns(const Header& header, const ColumnOptions& options);

/// `option` names where the columns were given, for messages.
std::vector<Index> find_columns(const Header& header, const std::vector<std::string>& columns,
                                const char* option);

/// Where the first file's `columns` are in a later file.
std::vector<Index> match_columns(const Header& header, const Header& first,
                                 const std::vector<Index>& columns);

/// The column that is named, or else where the label was in training.
Index find_label(const Header& header, const TableShape& trained,
                 const std::optional<std::string>& column);

/// Where a model's inputs are in a file.
std::vector<Index> match_columns(const Header& header, const TableShape& trained,
                                 const std::vector<InputColumn>& inputs);

}  // namespace fastlogit
