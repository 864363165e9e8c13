// From a column's texts to its levels, or to classes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "table/dictionary.h"

namespace fastlogit {

struct Levels {
  /// Sorted by value if all are numbers, and otherwise by their bytes.
  std::vector<std::string> names;
  std::vector<int> of_code;  ///< Each word's position in `names`, or -1 if it is not used.
};

/// Words with one canonical spelling are one level. `used`, if not empty, says which words count.
/// `slot` is for messages.
Levels find_levels(const Dictionary& words, std::span<const char> used, LetterCase letter_case,
                   Index slot);

Place place_of(const Dictionary::Word& word, Index slot);

std::string case_clash(std::string_view one, std::string_view other);

}  // namespace fastlogit
