#include "table/levels.h"

#include <algorithm>
#include <format>

#include "core/text.h"
#include "table/cells.h"

namespace fastlogit {
namespace {

struct NamedCode {
  std::string name;
  double value;
  int code;
};

/// `firsts` has each level's first code, and the clash that comes first in the file is named.
void refuse_case_clashes(const Dictionary& words, const Levels& levels, std::vector<int> firsts,
                         Index slot) {
  const auto has_capital = [](const std::string& name) { return lower_case(name) != name; };
  if (std::ranges::none_of(levels.names, has_capital)) return;
  std::ranges::sort(firsts);
  const auto name_at = [&](int place) { return levels.names[levels.of_code[firsts[place]]]; };
  Dictionary folded;
  for (int place = 0; place < std::ssize(firsts); ++place) {
    if (const int first = folded.add({lower_case(name_at(place))}); first != place)
      throw place_of(words.words()[firsts[place]], slot)
          .error(case_clash(name_at(place), name_at(first)));
  }
}

}  // namespace

Place place_of(const Dictionary::Word& word, Index slot) {
  const std::vector<Index>& slots = word.origin->slots;
  return {word.origin, word.line, slots.empty() ? std::nullopt : std::optional(slots[slot])};
}

std::string case_clash(std::string_view one, std::string_view other) {
  return std::format(
      "{} and {} differ only in letter case; --letter-case fold makes them one, and --letter-case "
      "keep keeps them apart",
      quote(one), quote(other));
}

Levels find_levels(const Dictionary& words, std::span<const char> used, LetterCase letter_case,
                   Index slot) {
  std::vector<NamedCode> all;
  all.reserve(words.size());
  bool numbers = true;
  for (int code = 0; code < words.size(); ++code) {
    if (!used.empty() && used[code] == 0) continue;
    const Dictionary::Word& word = words.words()[code];
    std::string name = canonical(word.text, word.origin->mark);
    if (letter_case == LetterCase::fold) name = lower_case(name);
    const auto amount = numbers ? parse_amount(name, {}) : std::nullopt;
    numbers = amount.has_value();
    all.push_back({std::move(name), amount ? amount->value : 0, code});
  }
  std::ranges::sort(all, [&](const NamedCode& a, const NamedCode& b) {
    if (numbers && a.value != b.value) return a.value < b.value;
    const int order = a.name.compare(b.name);
    return order != 0 ? order < 0 : a.code < b.code;
  });

  Levels levels{.of_code = std::vector(words.size(), -1)};
  std::vector<int> firsts;
  for (NamedCode& each : all) {
    if (levels.names.empty() || each.name != levels.names.back()) {
      levels.names.push_back(std::move(each.name));
      firsts.push_back(each.code);
    }
    levels.of_code[each.code] = static_cast<int>(levels.names.size() - 1);
  }
  if (letter_case == LetterCase::error) refuse_case_clashes(words, levels, std::move(firsts), slot);
  return levels;
}

}  // namespace fastlogit
