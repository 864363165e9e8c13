// Tells columns that can be features from those that cannot. docs/columns.md states the rules.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/archive.h"
#include "table/dictionary.h"

namespace fastlogit {

inline constexpr const char* kFeatureAdvice =
    "; mend the cell, or name the column in --categorical or --ignore";

/// Throws InputError, showing the cell, if the column is numbers with some stray words.
void refuse_stray_words(const Dictionary& words, Index slot, const char* advice);

/// Why a column of text is no feature, if it is none. `partial` means that more rows follow, so
/// only a clear case counts.
std::optional<std::string> why_text_is_left_out(const Dictionary& words, std::string_view name,
                                                bool partial);

/// Such as "id", "PassengerId" or "order_no".
bool is_identifier_name(std::string_view name);

bool are_distinct_integers(std::vector<double> values);

/// A run of a column's cells, as far as they are judged.
struct RowNumbers {
  static constexpr Index kJudgedRows = 1 << 20;

  /// Of rows `first` … `end - 1`. Nothing unless they are distinct whole numbers from 0 to `most`.
  static std::optional<RowNumbers> in(const MatrixView& cells, Index column, Index first, Index end,
                                      Index most);

  void append(const RowNumbers& next);
  /// Whether they number their own rows, in any order.
  [[nodiscard]] bool count_rows() const;
  void keep(Archive& archive) { archive(rows, values); }

  Index rows = 0;
  std::vector<double> values;
};

}  // namespace fastlogit
