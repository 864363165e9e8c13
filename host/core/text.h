// Users' text, on its way into messages and terminals.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace fastlogit {

bool is_utf8(std::string_view text);

/// Control characters and, in invalid UTF-8, all bytes beyond ASCII become \xNN.
std::string printable(std::string_view text);

/// At most `bytes` of it, to a whole character, and then an ellipsis.
std::string shortened(std::string_view text, std::size_t bytes);

/// Printable, cut to a readable length, and in quotes.
std::string quote(std::string_view text);

/// The first few, quoted, with a count of the rest.
std::string quote_list(std::span<const std::string> items);

/// Unicode's form NFC, in which a letter and its accent are one character where they can be.
std::string composed(std::string_view text);

/// Unicode's case folding, which also makes full-width letters plain.
std::string lower_case(std::string_view text);

/// "1 row", "2 rows".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace fastlogit
