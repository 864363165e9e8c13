// The text of a number in levels, labels, checkpoints and data files.
#pragma once

#include <charconv>
#include <cmath>
#include <concepts>
#include <string>

namespace fastlogit {

/// Appends the shortest digits that read back as `value`: positional for magnitudes from 1e-4 up
/// to 1e16, and scientific outside. Stored models name their levels and classes by this text, so it
/// must not change. std::format's "{}" differs: it writes 100000.0 as 1e+05.
template <class T>
  requires std::floating_point<T> || std::integral<T>
void append_number(T value, std::string& text) {
  char digits[32];
  char* end = std::end(digits);
  if constexpr (std::integral<T>) {
    end = std::to_chars(digits, end, value).ptr;
  } else if (const T magnitude = std::abs(value);
             magnitude != 0 && !(magnitude >= T(1e-4) && magnitude < T(1e16))) {
    end = std::to_chars(digits, end, value, std::chars_format::scientific).ptr;
  } else if (std::same_as<T, float> && magnitude >= 0x1p24) {
    // The fixed format would write every digit of the integer, not the shortest ones and zeros.
    double shortest = 0;
    std::from_chars(digits, std::to_chars(digits, end, value, std::chars_format::scientific).ptr,
                    shortest);
    end = std::to_chars(digits, end, shortest, std::chars_format::fixed).ptr;
  } else {
    end = std::to_chars(digits, end, value, std::chars_format::fixed).ptr;
  }
  text.append(digits, end);
}

template <class T>
std::string format_number(T value) {
  std::string text;
  append_number(value, text);
  return text;
}

}  // namespace fastlogit
