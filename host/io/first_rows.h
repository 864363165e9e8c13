// What the first rows of a text table suggest about the rest. Errors are InputError, without the
// file's name.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/text_stream.h"
#include "table/block.h"

namespace fastlogit {

struct Record {
  std::vector<std::string> cells;
  TextPiece from;  ///< The text from its start to the end of the head.

  [[nodiscard]] std::string_view cell(Index column) const {
    return column < std::ssize(cells) ? std::string_view(cells[column]) : "";
  }
};

struct HeaderEvidence {
  std::optional<Index> name;    ///< A column whose first cell is unlike those below it.
  std::optional<Index> number;  ///< One whose first cell is a number.
  Index words = 0;
  Index recurring = 0;  ///< First cells that are words, and come again below.

  /// Of `records[0]`.
  HeaderEvidence(std::span<const Record> records, Index columns);
  [[nodiscard]] bool says_header() const {
    return !number && (name || (words > 0 && recurring == 0));
  }
};

/// Throws if the first record could be either.
bool starts_with_header(std::span<const Record> records, Index columns);

/// Nothing if no cell shows the mark. Throws if some cell depends on it, and nothing settles it.
std::optional<DecimalMark> find_decimal_mark(std::span<const Record> rows, char separator,
                                             std::optional<DecimalMark> fallback);

std::vector<CellKind> find_kinds(std::span<const Record> rows, Index columns,
                                 std::optional<DecimalMark> mark);

}  // namespace fastlogit
