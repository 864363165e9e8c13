#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace fastlogit {

using TextRows = std::vector<std::vector<std::string>>;

/// Lines of cells in columns, two spaces apart. `alignment` has an 'r' for each column that is
/// flush right, and its last letter goes for any further columns. Control characters are escaped.
std::string align_columns(const TextRows& rows, std::string_view alignment = "");

inline bool is_flush_right(std::string_view alignment, std::size_t column) {
  return !alignment.empty() && alignment[std::min(column, alignment.size() - 1)] == 'r';
}

/// In terminal cells.
std::size_t display_width(const std::string& text);

}  // namespace fastlogit
