// What the text of one cell means.
#pragma once

#include <fast_float/fast_float.h>

#include <optional>
#include <string>
#include <string_view>

#include "fastlogit/read.h"

namespace fastlogit {

/// The number that the whole cell spells as a program would, which may be NaN or infinite.
inline std::optional<double> parse_number(std::string_view cell) {
  if (cell.size() > 1 && cell[0] == '+' && cell[1] != '-') cell.remove_prefix(1);
  double value = 0;
  const char* end = cell.data() + cell.size();
  const auto [stop, error] = fast_float::from_chars(cell.data(), end, value);
  if (error == std::errc::invalid_argument || stop != end) return std::nullopt;
  return value;
}

struct Amount {
  double value = 0;       ///< Finite. A percentage is divided by 100.
  std::string_view unit;  ///< "%", a currency, or empty. It outlives the cell.
};

/// A number as a spreadsheet writes it: 1,234.5 or 1.234,5, 12%, -$3, (4.00). If the mark is not
/// known, a point is the mark and a comma is not read.
std::optional<Amount> parse_amount(std::string_view cell, std::optional<DecimalMark> mark);

bool is_missing(std::string_view cell);

/// Neither a number under either mark, nor missing.
bool is_word(std::string_view cell);

/// A date or a time of day, in figures or with an English month.
bool is_date(std::string_view cell);

/// The one spelling of a label or level: numbers by value, and yes, no, true and false in lower
/// case.
std::string canonical(std::string_view cell, std::optional<DecimalMark> mark = {});

}  // namespace fastlogit
