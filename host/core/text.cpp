#include "core/text.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace fastlogit {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// Text that is not UTF-8 stays as it is.
std::string mapped_text(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto size =
      utf8proc_map(bytes_of(text), std::ssize(text), &result,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const std::unique_ptr<void, decltype(&std::free)> owner(result, std::free);
  return size < 0 ? std::string(text) : std::string(result, result + size);
}

}  // namespace

bool is_utf8(std::string_view text) {
  return !text.contains('\0') &&
         (is_ascii(text) ||
          utf8proc_decompose(bytes_of(text), std::ssize(text), nullptr, 0, UTF8PROC_STABLE) >= 0);
}

std::string composed(std::string_view text) {
  return is_ascii(text) ? std::string(text) : mapped_text(text, 0);
}

std::string printable(std::string_view text) {
  const bool valid = is_utf8(text);
  const auto byte_at = [&](std::size_t i) -> unsigned {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0;
  };
  // U+0080 … U+009F are controls too.
  const auto starts_c1 = [&](std::size_t i) { return byte_at(i) == 0xC2 && byte_at(i + 1) < 0xA0; };
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const unsigned byte = byte_at(i);
    if (byte < 0x20 || byte == 0x7F || (byte > 0x7F && !valid) || starts_c1(i) ||
        starts_c1(i - 1)) {
      constexpr std::string_view kDigits = "0123456789ABCDEF";
      shown += {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string shortened(std::string_view text, std::size_t bytes) {
  std::size_t length = std::min(text.size(), bytes);
  const auto inside_character = [&] {
    return length < text.size() && (text[length] & 0xC0) == 0x80;
  };
  for (int back = 0; back < 3 && inside_character(); ++back) --length;
  return std::string(text.substr(0, length)).append(length < text.size() ? "…" : "");
}

std::string quote(std::string_view text) { return "'" + printable(shortened(text, 60)) + "'"; }

std::string quote_list(std::span<const std::string> items) {
  constexpr std::size_t kShown = 12;
  std::string list;
  for (std::size_t i = 0; i < std::min(items.size(), kShown); ++i) {
    list += (i > 0 ? ", " : "") + quote(items[i]);
  }
  if (items.size() > kShown) list += " and " + std::to_string(items.size() - kShown) + " more";
  return list;
}

std::string lower_case(std::string_view text) {
  if (!is_ascii(text)) return mapped_text(text, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT);
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string counted(std::int64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

}  // namespace fastlogit
