#include "table/labels.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <format>

#include "core/archive.h"
#include "core/arithmetic.h"
#include "core/budget.h"
#include "core/number_text.h"
#include "core/text.h"
#include "core/threads.h"
#include "table/cells.h"
#include "table/judge.h"
#include "table/limits.h"

namespace fastlogit {
namespace {

constexpr const char* kAdvice = "--label picks another column, and --loss squared fits numbers";

InputError too_many_classes(const Dictionary& words, Index slot) {
  return place_of(words.words().back(), slot)
      .error(std::format("the label has more than {} classes, which is the limit; {}", kMostClasses,
                         kAdvice));
}

/// Three or more values are more often a wrong column or a slip than two are.
void require_plausible(const Dictionary& words, const Levels& classes, Index slot) {
  Index rows = 0;
  for (const auto& word : words.words()) rows += word.count;
  const Index count = std::ssize(classes.names);
  if (count > 20 ? 2 * count > rows : count > 4 && 10 * count > 7 * rows) {
    throw place_of(words.words()[0], slot)
        .error(std::format("the label has {} values in {} rows, so they are not classes; {}", count,
                           rows, kAdvice));
  }
  for (const auto& word : words.words()) {
    const auto amount = parse_amount(word.text, word.origin->mark);
    if (!amount || amount->value == std::floor(amount->value)) continue;
    throw place_of(word, slot)
        .error(std::format("the label {} looks like a measurement; {}, or --categorical takes the "
                           "column's values as classes",
                           quote(word.text), kAdvice));
  }
  refuse_stray_words(words, slot, "; mend the label, or name its column in --categorical");
  const Dictionary::Word& last = words.words().back();
  for (const auto& word : words.words()) {
    if (last.count > 1 || word.count < 10 || !word.text.starts_with(last.text) ||
        !is_word(word.text)) {
      continue;
    }
    throw place_of(last, slot)
        .error(std::format("the only label {} is the start of {}, so the file may be cut off; mend "
                           "it, or name the column in --categorical",
                           quote(last.text), quote(word.text)));
  }
}

/// Sets each label to 1 if its value is `one`, and otherwise to 0. Returns false if some value is
/// not `zero` either. There is no branch, so that the loop becomes vector code.
template <class From, class To>
bool mark_two(const From* values, Index rows, Index step, From zero, From one, To* labels) {
  std::atomic<int> any_strays = 0;
  parallel_for_rows(rows, 1 << 18, default_threads(), [&](Index first, Index count) {
    if (any_strays != 0) return;
    const From high = one;
    const From low = zero;
    int strays = 0;
    for (Index row = first; row < first + count; ++row) {
      const From value = values[row * step];
      labels[row] = value == high ? 1 : 0;
      strays |= static_cast<int>(value != high) & static_cast<int>(value != low);
    }
    any_strays |= strays;
  });
  return any_strays == 0;
}

template <class From>
struct LabelValue {
  From value;
  Index row;  ///< Where it first is.
  Index count;

  int add_to(Dictionary& words, const Origin& origin) const {
    const std::string text = format_number(value);
    const int code = words.add({text, count, &origin, row + 1});
    if (!std::isfinite(value))
      throw place_of(words.words()[code], 0).error("the label is missing or not finite: " + text);
    require_few_spellings(words, 0);
    return code;
  }
};

/// Returns no names unless there are at most two values.
template <class From, class To>
std::vector<std::string> classify_two(const From* values, Index rows, Index step, To* labels,
                                      const LabelRules& rules, const Origin& origin) {
  Index other = 0;
  while (other + 1 < rows && values[other * step] == values[0]) ++other;
  Dictionary words;
  for (const Index row : {Index{0}, other})
    LabelValue<From>{values[row * step], row, 1}.add_to(words, origin);
  const auto [low, high] = std::minmax(values[0], values[other * step]);
  if (!mark_two(values, rows, step, low, high, labels)) return {};
  Levels classes = find_classes(words, {}, rules, 0);
  if (classes.of_code[values[0] == high ? 0 : 1] == 0)
    mark_two(values, rows, step, high, low, labels);
  return std::move(classes.names);
}

template <class From, class To>
std::vector<std::string> classify(const From* values, const Dataset& data, Index step, To* labels,
                                  const LabelRules& rules, const Origin& origin) {
  std::vector<LabelValue<From>> found;
  Dictionary own;
  tsl::robin_map<From, int> codes;
  for (Index row = 0; row < data.x.rows; ++row) {
    auto code = codes.find(values[row * step]);
    if (code == codes.end()) {
      found.push_back({values[row * step], data.first_row + row, 0});
      code = codes.emplace(values[row * step], found.back().add_to(own, origin)).first;
    }
    ++found[code->second].count;
    labels[row] = static_cast<To>(code->second);
  }

  Dictionary all;
  for (const LabelValue<From>& each : gather_lists(data.cluster, found)) each.add_to(all, origin);
  Levels classes = find_classes(all, {}, rules, 0);
  std::vector<To> class_of;
  for (const auto& word : own.words())
    class_of.push_back(static_cast<To>(classes.of_code[all.count(word.text, 0)]));
  for (Index row = 0; row < data.x.rows; ++row)
    labels[row] = class_of[static_cast<int>(labels[row])];
  return std::move(classes.names);
}

}  // namespace

void require_few_spellings(const Dictionary& words, Index slot) {
  if (words.size() > 4 * kMostClasses) throw too_many_classes(words, slot);
}

Levels find_classes(const Dictionary& words, std::span<const char> used, const LabelRules& rules,
                    Index slot) {
  for (const auto& word : words.words()) {
    if (std::isfinite(parse_number(word.text).value_or(0))) continue;
    throw place_of(word, slot).error("the label is not finite: " + quote(word.text));
  }
  Levels classes = find_levels(words, used, rules.letter_case, slot);
  std::vector<std::string>& names = classes.names;
  if (names.size() < 2) {
    throw place_of(words.words()[0], slot)
        .error(
            std::format("every label is {}, and training needs two classes", quote(names.at(0))));
  }
  if (names.size() > 2 && !rules.categorical) require_plausible(words, classes, slot);
  if (std::ssize(names) > kMostClasses) throw too_many_classes(words, slot);
  if (!rules.positive) return classes;

  std::string positive = canonical(*rules.positive);
  if (rules.letter_case == LetterCase::fold) positive = lower_case(positive);
  if (names.size() > 2 || (positive != names[0] && positive != names[1])) {
    throw InputError(
        std::format("--positive {}: it picks one of two classes, and the classes are {}",
                    quote(*rules.positive), quote_list(names)));
  }
  if (positive == names[0]) {
    std::swap(names[0], names[1]);
    for (int& level : classes.of_code) level = level < 0 ? level : 1 - level;
  }
  return classes;
}

void set_numeric_labels(Dataset& data, const MatrixView& column, const LabelRules& rules,
                        const Origin& origin) {
  const auto convert = [&]<class From, class To>(From /*zero*/, To /*zero*/) {
    const From* values = static_cast<const From*>(column.data);
    const Index step = column.offset(1, 0);
    const auto labels = data_array<To>(column.rows);
    data.labels = labels.get();
    data.storage.push_back(labels);
    if (rules.loss == Loss::logistic) {
      data.classes = data.cluster.alone()
                         ? classify_two(values, column.rows, step, labels.get(), rules, origin)
                         : std::vector<std::string>();
      if (data.classes.empty())
        data.classes = classify(values, data, step, labels.get(), rules, origin);
      return;
    }
    // Sums of squared errors must stay finite.
    const double limit = sizeof(To) == 4 ? 1e15 : 1e140;
    for (Index row = 0; row < column.rows; ++row) {
      if (!(std::abs(values[row * step]) <= limit)) {
        throw place_of({.origin = &origin, .line = data.first_row + row + 1}, 0)
            .error(std::format("the label {} is not a number within ±{}",
                               format_number(values[row * step]), format_number(limit)));
      }
      labels[row] = static_cast<To>(values[row * step]);
    }
  };
  with_type(column.precision,
            [&](auto from) { with_type(data.x.precision, [&](auto to) { convert(from, to); }); });
}

}  // namespace fastlogit
