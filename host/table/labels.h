// From labels as users spell them to the numbers that back ends take.
#pragma once

#include "table/levels.h"

namespace fastlogit {

struct LabelRules {
  Loss loss = Loss::logistic;
  std::optional<std::string> positive;
  LetterCase letter_case = LetterCase::error;
  bool categorical =
      false;  ///< The user says that the values are classes, whatever they look like.
};

/// Throws InputError once a label column has more spellings than any set of classes could have.
void require_few_spellings(const Dictionary& words, Index slot);

/// As `find_levels`, with the positive class last. Throws InputError unless they look like classes.
Levels find_classes(const Dictionary& words, std::span<const char> used, const LabelRules& rules,
                    Index slot);

/// Sets the labels and classes of `data` from one column of numbers, the origin's only slot.
void set_numeric_labels(Dataset& data, const MatrixView& column, const LabelRules& rules,
                        const Origin& origin);

}  // namespace fastlogit
