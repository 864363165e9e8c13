// Works out how a text table is laid out, from its head.
#pragma once

#include "io/scanner.h"
#include "io/table_file.h"

namespace fastlogit {

struct TextLayout {
  Dialect dialect;
  std::string header_line;
  Header header;
  std::optional<DecimalMark> mark;
  std::vector<CellKind> kinds;
  TextPiece body;
  Index title_lines = 0;
};

/// Throws InputError, without the file's name, if the text is empty or could be read in two ways.
TextLayout find_layout(TextPiece head, const FileOptions& options, const Expectation& expected);

}  // namespace fastlogit
