#include "table/cells.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/number_text.h"
#include "core/text.h"

namespace fastlogit {
namespace {

using namespace std::string_view_literals;
using Spellings = std::span<const std::string_view>;

constexpr std::string_view kDigits = "0123456789";
constexpr std::array kUnits = {"%"sv, "$"sv,  "€"sv,  "£"sv,   "¥"sv,   "￥"sv,  "₹"sv,   "₩"sv,
                               "₽"sv, "元"sv, "R$"sv, "US$"sv, "USD"sv, "EUR"sv, "GBP"sv, "CHF"sv};
constexpr std::array kMinuses = {"-"sv, "\u2212"sv};
constexpr std::array kSpaces = {" "sv, "\u00A0"sv, "\u202F"sv, "\u2009"sv};
constexpr std::array kApostrophes = {"'"sv, "\u2019"sv};

/// Removes and returns whichever spelling starts the text.
std::string_view take_front(std::string_view& text, Spellings spellings) {
  for (const std::string_view spelling : spellings) {
    if (!text.starts_with(spelling.front()) || !text.starts_with(spelling)) continue;
    text.remove_prefix(spelling.size());
    return spelling;
  }
  return {};
}

std::string_view take_back(std::string_view& text, Spellings spellings) {
  for (const std::string_view spelling : spellings) {
    if (!text.ends_with(spelling.back()) || !text.ends_with(spelling)) continue;
    text.remove_suffix(spelling.size());
    return spelling;
  }
  return {};
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::find_if_not(text.begin(), text.end(), is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

/// Appends the digits before the decimal mark. Groups have three digits; in India all but the last
/// have two.
bool take_whole_part(std::string_view& text, std::optional<DecimalMark> mark, std::string& plain) {
  const std::string_view first = take_digits(text);
  plain += first;
  const std::array grouping = {mark == DecimalMark::comma ? "."sv : ","sv};
  std::size_t last = 3;
  while ((mark && !take_front(text, grouping).empty()) || !take_front(text, kSpaces).empty() ||
         !take_front(text, kApostrophes).empty()) {
    const std::string_view group = take_digits(text);
    last = group.size();
    if (first.empty() || first.size() > 3 || first[0] == '0' || last < 2 || last > 3) return false;
    plain += group;
  }
  return last == 3;
}

bool equals_in_any_case(std::string_view text, std::string_view lower) {
  return std::equal(text.begin(), text.end(), lower.begin(), lower.end(),
                    [](char c, char l) { return c == l || (l >= 'a' && c == l - 'a' + 'A'); });
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> lower) {
  return std::ranges::any_of(lower,
                             [&](std::string_view word) { return equals_in_any_case(text, word); });
}

/// Y for four digits, n for one or two, M for a month and : for a colon. It ends at anything else
/// that could not be part of a date.
std::string date_shape(std::string_view cell) {
  constexpr std::array kJoiners = {"-"sv, "/"sv, "."sv, ","sv, " "sv, "年"sv, "月"sv};
  std::string shape;
  while (!cell.empty() && shape.size() < 3) {
    const auto letters = std::find_if_not(
        cell.begin(), cell.end(), [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; });
    if (const std::string_view word(cell.begin(), letters); !word.empty()) {
      cell.remove_prefix(word.size());
      if (is_one_of(word, {"jan",  "january", "feb",    "february", "mar",  "march",
                           "apr",  "april",   "may",    "jun",      "june", "jul",
                           "july", "aug",     "august", "sep",      "sept", "september",
                           "oct",  "october", "nov",    "november", "dec",  "december"})) {
        shape += 'M';
      } else if (!is_one_of(word.substr(0, 3), {"mon", "tue", "wed", "thu", "fri", "sat", "sun",
                                                "st", "nd", "rd", "th"})) {
        break;
      }
    } else if (const std::size_t digits = take_digits(cell).size(); digits > 0) {
      if (digits == 3 || digits > 4) break;
      shape += digits == 4 ? 'Y' : 'n';
    } else if (!take_front(cell, std::array{":"sv}).empty()) {
      shape += ':';
    } else if (take_front(cell, kJoiners).empty()) {
      break;
    }
  }
  return shape;
}

}  // namespace

std::optional<Amount> parse_amount(std::string_view cell, std::optional<DecimalMark> mark) {
  // Most words end here: no amount has a small letter, but for an exponent.
  const auto is_small_letter = [](char c) { return c >= 'a' && c <= 'z' && c != 'e'; };
  if (std::ranges::none_of(cell, is_digit) || std::ranges::any_of(cell, is_small_letter))
    return std::nullopt;
  Amount amount;
  const auto take_unit = [&] {
    if (amount.unit.empty()) amount.unit = take_front(cell, kUnits);
    if (amount.unit.empty()) amount.unit = take_back(cell, kUnits);
    while (!take_front(cell, kSpaces).empty() || !take_back(cell, kSpaces).empty()) {
    }
  };
  take_unit();
  bool negative = cell.starts_with('(') && cell.ends_with(')');
  if (negative) {
    cell = cell.substr(1, cell.size() - 2);
  } else if (take_front(cell, std::array{"+"sv}).empty()) {
    negative = !take_front(cell, kMinuses).empty();
  }
  take_unit();

  std::string plain = negative ? "-" : "";
  if (!take_whole_part(cell, mark, plain)) return std::nullopt;
  if (!take_front(cell, std::array{mark == DecimalMark::comma ? ","sv : "."sv}).empty()) {
    plain.append(".").append(take_digits(cell));
  }
  if (!cell.empty() && (cell[0] | 0x20) != 'e') return std::nullopt;
  // Moving the point in the text gives 12.3% the very bits of 0.123.
  const auto value = parse_number(plain.append(cell).append(amount.unit == "%" ? "e-2" : ""));
  if (!value || !std::isfinite(*value)) return std::nullopt;
  amount.value = *value;
  return amount;
}

bool is_missing(std::string_view cell) {
  return cell.empty() || cell == "?" || cell == "NA" || cell == "<NA>" || cell == "\\N" ||
         is_one_of(cell, {"nan", "-nan", "null", "n/a", "#n/a"});
}

bool is_word(std::string_view cell) {
  return !parse_number(cell) && !is_missing(cell) && !parse_amount(cell, DecimalMark::point) &&
         !parse_amount(cell, DecimalMark::comma);
}

bool is_date(std::string_view cell) {
  constexpr std::array kShapes = {"Ynn"sv, "nnY"sv, "nnn"sv, "nMY"sv, "nMn"sv, "MnY"sv,
                                  "Mnn"sv, "YMn"sv, "n:n"sv, "MY"sv,  "Mn"sv,  "nM"sv};
  const std::string shape = date_shape(cell);
  if (shape == "Yn") return cell.size() == 7 && cell[4] == '-';
  // 1.2.3 is a version, and 4:3 a ratio.
  if ((shape == "nnn" || shape == "n:n") && !(cell.size() > 3 && is_digit(cell[cell.size() - 2])) &&
      !cell.contains(' ')) {
    return false;
  }
  return std::ranges::contains(kShapes, shape);
}

std::string canonical(std::string_view cell, std::optional<DecimalMark> mark) {
  // Float64 would merge neighbouring codes of more than 15 digits.
  if (cell.size() > 15 && cell.find_first_not_of(kDigits) == cell.npos) return std::string(cell);
  if (const auto amount = parse_amount(cell, mark); amount && amount->unit.empty()) {
    const double value = amount->value + 0.0;  // -0 is 0.
    if (!cell.starts_with('(')) return format_number(value);
  }
  if (is_one_of(cell, {"yes", "no", "true", "false"})) return lower_case(cell);
  std::string text = composed(cell);
  for (std::size_t at = 0; (at = text.find('\r', at)) != text.npos;) {
    text.replace(at, text[at + 1] == '\n' ? 2 : 1, "\n");
  }
  return text;
}

}  // namespace fastlogit
