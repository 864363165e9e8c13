#include "table/judge.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "core/text.h"
#include "table/block.h"
#include "table/cells.h"
#include "table/levels.h"

namespace fastlogit {
namespace {

using Word = Dictionary::Word;
using namespace std::string_view_literals;

/// With no more distinct values than this, text is a category however rare each value is.
constexpr Index kFewLevels = 20;

struct Count {
  Index cells = 0;
  Index distinct = 0;
  const Word* first = nullptr;

  void add(const Word& word) {
    cells += word.count;
    if (distinct++ == 0) first = &word;
  }
};

/// The "kg" of "12.5 kg".
std::string_view unit_after_number(std::string_view text) {
  const std::size_t end = text.find_first_not_of("+-.,0123456789");
  if (end == 0 || end == text.npos || text.find_first_of("0123456789", end) != text.npos) return {};
  return text.substr(end);
}

std::vector<std::string> words_in_name(std::string_view name) {
  std::vector<std::string> words(1);
  unsigned char before = 0;
  for (const unsigned char c : name) {
    const bool part = std::isalnum(c) != 0 || c > 127 || c == '#';
    if ((!part || (std::isupper(c) != 0 && std::islower(before) != 0)) && !words.back().empty()) {
      words.emplace_back();
    }
    if (part) words.back() += static_cast<char>(std::tolower(c));
    before = c;
  }
  if (words.size() > 1 && words.back().empty()) words.pop_back();
  return words;
}

}  // namespace

void refuse_stray_words(const Dictionary& words, Index slot, const char* advice) {
  Count numbers;
  Count others;
  Count other_mark;
  Count measures;
  for (const Word& word : words.words()) {
    if (parse_amount(word.text, word.origin->mark)) {
      numbers.add(word);
      continue;
    }
    others.add(word);
    if (word.text.find_first_of(".,") != word.text.npos && !is_word(word.text))
      other_mark.add(word);
    const std::string_view unit = unit_after_number(word.text);
    if (!unit.empty() &&
        (measures.first == nullptr || unit == unit_after_number(measures.first->text))) {
      measures.add(word);
    }
  }
  if (others.first == nullptr) return;
  const Index cells = numbers.cells + others.cells;
  const auto refusal = [&](const Word& word) {
    return place_of(word, slot).error(why_not_a_number(word.text, advice));
  };
  if (2 * other_mark.cells > others.cells) throw refusal(*other_mark.first);
  if (measures.distinct > kFewLevels && 2 * measures.cells > cells) throw refusal(*measures.first);
  // Codes such as ticket numbers have many texts among their numbers. Stray words are few, in kind
  // or in number.
  const bool mostly_numbers = numbers.cells >= others.cells;
  if ((mostly_numbers && (others.distinct <= 10 || 10 * others.cells <= cells)) ||
      (others.distinct <= 3 && numbers.distinct > 10)) {
    throw refusal(*others.first);
  }
}

std::optional<std::string> why_text_is_left_out(const Dictionary& words, std::string_view name,
                                                bool partial) {
  Index cells = 0;
  Index dates = 0;
  Index numbers = 0;
  Index spaces = 0;
  for (const Word& word : words.words()) {
    const bool number = parse_amount(word.text, DecimalMark::point) ||
                        parse_amount(word.text, DecimalMark::comma) ||
                        !unit_after_number(word.text).empty();
    cells += word.count;
    numbers += number ? word.count : 0;
    dates += is_date(word.text) && is_word(word.text) ? word.count : 0;
    spaces += std::ranges::count(word.text, ' ');
  }
  const Index distinct = words.size();
  if (2 * dates > cells) return "dates or times";
  const bool sentences = spaces >= 4 * distinct || words.bytes() >= 64 * distinct;
  if (sentences && distinct > kFewLevels && 10 * distinct > cells) return "free text";
  // Measurements are nearly unique too, and must not vanish because of a stray word.
  if (10 * numbers >= 8 * cells && !is_identifier_name(name)) return std::nullopt;
  const double share = static_cast<double>(distinct) / static_cast<double>(cells);
  if (distinct > kFewLevels ? share > (partial ? 0.99 : 0.7) : distinct == cells && cells >= 6) {
    return sentences ? "free text" : "an identifier: nearly every text is different";
  }
  return std::nullopt;
}

bool is_identifier_name(std::string_view name) {
  constexpr std::array kEndings = {"id"sv,     "uid"sv,    "uuid"sv, "key"sv, "idx"sv,
                                   "no"sv,     "nr"sv,     "#"sv,    "obs"sv, "row"sv,
                                   "number"sv, "serial"sv, "编号"sv, "序号"sv};
  constexpr std::array kThings = {"user"sv,      "customer"sv, "client"sv,  "patient"sv,
                                  "passenger"sv, "row"sv,      "order"sv,   "record"sv,
                                  "member"sv,    "account"sv,  "student"sv, "employee"sv,
                                  "product"sv,   "item"sv,     "sample"sv};
  const std::vector<std::string> words = words_in_name(name);
  const std::string_view last = words.back();
  const auto among = [](const auto& list, std::string_view word) {
    return std::ranges::contains(list, word);
  };
  return among(kEndings, last) || words[0] == "id" || (words.size() == 1 && last == "index") ||
         (last.ends_with("id") && among(kThings, last.substr(0, last.size() - 2)));
}

bool are_distinct_integers(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  return values.size() > 1 && std::adjacent_find(values.begin(), values.end()) == values.end() &&
         std::ranges::all_of(values, [](double v) { return v == std::floor(v); });
}

std::optional<RowNumbers> RowNumbers::in(const MatrixView& cells, Index column, Index first,
                                         Index end, Index most) {
  RowNumbers numbers{end - first};
  std::vector<bool> seen;
  for (Index i = first; i < std::min(end, first + kJudgedRows); ++i) {
    const double value = cells.at(i, column);
    if (cells.precision == Precision::float32 && value > 0x1p24 && most > 1 << 24)
      continue;  // It is rounded.
    if (!(value >= 0 && value <= static_cast<double>(most)) || value != std::floor(value))
      return std::nullopt;
    const auto number = static_cast<std::size_t>(value);
    if (number >= seen.size()) seen.resize(2 * number + 1);
    if (seen[number]) return std::nullopt;
    seen[number] = true;
    numbers.values.push_back(value);
  }
  return numbers;
}

void RowNumbers::append(const RowNumbers& next) {
  rows += next.rows;
  values.insert(values.end(), next.values.begin(), next.values.end());
  values.resize(std::min<std::size_t>(values.size(), kJudgedRows));
}

bool RowNumbers::count_rows() const {
  constexpr Index kFewestRows = 8;  // Fewer may well be the levels of a dose.
  const Index count = std::ssize(values);
  return rows >= kFewestRows && count > 0 &&
         in(MatrixView::of(values.data(), count, 1), 0, 0, count, rows);
}

}  // namespace fastlogit
