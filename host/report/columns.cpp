#include "report/columns.h"

#include <algorithm>
#include <format>

#include "core/text.h"

namespace fastlogit {
// std::format knows which characters take two columns, and shows it in how far it pads.
std::size_t display_width(const std::string& text) {
  const std::size_t room = 2 * text.size() + 1;
  return room - (std::formatted_size("{:<{}}", text, room) - text.size());
}

std::string align_columns(const TextRows& rows, std::string_view alignment) {
  constexpr std::size_t kWidest = 48;  // One long cell should not push every line aside.
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()), 1);
    for (std::size_t j = 0; j < row.size(); ++j) {
      widths[j] = std::max(widths[j], std::min(kWidest, display_width(printable(row[j]))));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) {
      const bool right = is_flush_right(alignment, j);
      text += right ? std::format("{:>{}}  ", printable(row[j]), widths[j])
                    : std::format("{:<{}}  ", printable(row[j]), widths[j]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace fastlogit
