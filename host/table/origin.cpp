#include "table/origin.h"

#include <format>

#include "core/text.h"

namespace fastlogit {

Header Header::unnamed(Index columns) {
  Header header;
  header.names.reserve(columns);
  for (Index j = 0; j < columns; ++j) header.names.push_back(default_name(j));
  return header;
}

void Origin::require_readable() const {
  for (const std::vector<Index>* columns : {&slots, &kept}) {
    for (const Index column : *columns) {
      if (const auto why = header.unreadable.find(column); why != header.unreadable.end())
        throw InputError(std::format("{}: the column {} cannot be read: it is {}", file,
                                     quote(header.names[column]), why->second));
    }
  }
}

std::string Place::text() const {
  std::string text = std::format("{}: {} {}", origin->file, origin->unit, line);
  if (column) text += std::format(", column {}", *column + 1);
  if (column && origin->header.named && *column < origin->header.size()) {
    text += std::format(" ({})", quote(origin->header.names[*column]));
  }
  return text;
}

void Place::require_utf8(std::string_view cell) const {
  if (!is_utf8(cell)) throw error(not_utf8(cell));
}

std::string not_utf8(std::string_view cell) {
  return quote(cell) +
         " is not UTF-8; name the file's encoding with --encoding, such as Windows-1252 or GBK";
}

}  // namespace fastlogit
