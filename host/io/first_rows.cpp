#include "io/first_rows.h"

#include <algorithm>
#include <format>
#include <map>

#include "core/text.h"
#include "table/cells.h"

namespace fastlogit {

HeaderEvidence::HeaderEvidence(std::span<const Record> records, Index columns) {
  const auto below = records.subspan(1, std::min<std::size_t>(records.size() - 1, 200));
  for (Index j = columns - 1; j >= 0; --j) {
    const std::string_view first = records[0].cell(j);
    if (is_missing(first)) continue;
    if (!is_word(first)) {
      number = j;
      continue;
    }
    ++words;
    Index numbers = 0;
    Index texts = 0;
    Index dates = 0;
    std::map<std::string_view, int> levels;
    for (const Record& record : below) {
      const std::string_view cell = record.cell(j);
      if (is_missing(cell)) continue;
      const bool word = is_word(cell);
      ++(word ? texts : numbers);
      if (word) ++levels[cell];
      dates += word && is_date(cell) ? 1 : 0;
    }
    // Below a name, each of a few levels comes many times, and the name never.
    const bool few_levels =
        texts >= 6 && std::ssize(levels) * (texts < 40 ? 3 : 20) <= texts &&
        std::ranges::all_of(levels, [](const auto& level) { return level.second > 1; });
    const auto repeats_first = [&](const Record& record) { return record.cell(j) == first; };
    if (numbers > 4 * texts || (2 * dates > texts && !is_date(first)) ||
        (few_levels && std::none_of(records.begin() + 1, records.end(), repeats_first))) {
      name = j;
    } else if (levels.contains(first)) {
      ++recurring;
    }
  }
}

bool starts_with_header(std::span<const Record> records, Index columns) {
  const Record& first = records[0];
  const auto unclear = [&](const std::string& why) {
    return InputError(std::format(
        "line {} may be a header or a row: {}; say which with --header yes or --header no",
        first.from.line, why));
  };
  // pandas names columns 0, 1, 2 by default.
  const Index index = first.cell(0).empty() ? 1 : 0;
  bool counts = columns > 2 && records.size() > 1;
  for (Index j = index; j < columns && counts; ++j)
    counts = first.cell(j) == std::to_string(j - index);
  if (counts) throw unclear("it counts the columns from 0");

  const HeaderEvidence evidence(records, columns);
  if (evidence.number && evidence.name) {
    throw unclear(std::format(
        "{} in column {} is unlike the cells below it, but column {} holds the number {}",
        quote(first.cell(*evidence.name)), *evidence.name + 1, *evidence.number + 1,
        quote(first.cell(*evidence.number))));
  }
  if (evidence.says_header() && 2 * evidence.recurring <= evidence.words) return true;
  if (evidence.number || evidence.words == 0 ||
      (!evidence.name && 2 * evidence.recurring > evidence.words)) {
    return false;
  }
  throw unclear("it is all text, and some of it comes again below");
}

std::optional<DecimalMark> find_decimal_mark(std::span<const Record> rows, char separator,
                                             std::optional<DecimalMark> fallback) {
  Index points = 0;
  Index commas = 0;
  std::string unclear;
  for (const Record& row : rows) {
    for (Index j = 0; j < std::ssize(row.cells); ++j) {
      const std::string& cell = row.cells[j];
      const auto marks = std::ranges::count_if(cell, [](char c) { return c == '.' || c == ','; });
      const bool has_comma = cell.contains(',');
      // Several points alone are as often an address or a version as they are thousands.
      if (marks == 0 || (marks > 1 && !has_comma)) continue;
      const bool as_point = parse_amount(cell, DecimalMark::point).has_value();
      const bool as_comma = parse_amount(cell, DecimalMark::comma).has_value();
      points += as_point && !as_comma ? 1 : 0;
      commas += as_comma && !as_point ? 1 : 0;
      // Semicolons separate fields where commas are decimal marks, and commas where they are not.
      if (as_point && as_comma && unclear.empty() &&
          (has_comma ? separator != ',' : separator == ';')) {
        unclear = std::format("line {}, column {}: {}", row.from.line, j + 1, quote(cell));
      }
    }
  }
  if (points + commas > 0) return commas > points ? DecimalMark::comma : DecimalMark::point;
  if (fallback || separator == ',') return fallback.value_or(DecimalMark::point);
  if (unclear.empty()) return std::nullopt;
  throw InputError(
      unclear +
      " may hold a decimal mark or a thousands separator; say --decimal point or --decimal comma");
}

std::vector<CellKind> find_kinds(std::span<const Record> rows, Index columns,
                                 std::optional<DecimalMark> mark) {
  std::vector<CellKind> kinds(columns, CellKind::undecided);
  for (const Record& row : rows) {
    for (Index j = 0; j < columns; ++j) {
      const std::string_view cell = row.cell(j);
      if (kinds[j] == CellKind::text || is_missing(cell)) continue;
      // An infinity is no word: it is refused where it stands.
      kinds[j] = parse_number(cell) || parse_amount(cell, mark) ? CellKind::number : CellKind::text;
    }
  }
  return kinds;
}

}  // namespace fastlogit
