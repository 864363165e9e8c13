#include "table/label_matcher.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/text.h"
#include "table/cells.h"
#include "table/levels.h"

namespace fastlogit {

LabelMatcher::LabelMatcher(const Model& model, const BatchOptions& options)
    : classes_(model.classes),
      folds_(model.table.letter_case == LetterCase::fold ||
             (options.letter_case == LetterCase::fold &&
              model.table.letter_case != LetterCase::keep)) {
  for (int k = 0; k < std::ssize(classes_); ++k)
    positions_.emplace(key_of(canonical(classes_[k])), k);
}

std::string LabelMatcher::key_of(const std::string& name) const {
  return folds_ ? lower_case(name) : name;
}

std::vector<double> LabelMatcher::match(const Block& block, Index slot) const {
  std::vector<double> of_code;
  if (const auto& words = block.tally(slot).words) {
    for (const Dictionary::Word& word : words->words()) {
      const auto found = positions_.find(key_of(canonical(word.text, word.origin->mark)));
      if (found == positions_.end()) {
        place_of(word, slot).require_utf8(word.text);
        throw place_of(word, slot)
            .error(std::format("training never saw the label {}; its classes are {}",
                               quote(word.text), quote_list(classes_)));
      }
      of_code.push_back(found->second);
    }
  }
  const MatrixView cells = block.slots(slot, 1);
  std::vector<double> labels(block.rows());
  for (Index i = 0; i < block.rows(); ++i) {
    const double cell = cells.at(i, 0);
    labels[i] = classes_.empty() || std::isnan(cell) ? cell : of_code[static_cast<Index>(cell)];
  }
  return labels;
}

void LabelMatcher::attach(std::vector<double> labels, std::vector<double> weights, Batch& batch) {
  weights.resize(labels.size(), 1);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (!std::isnan(labels[i])) continue;
    labels[i] = weights[i] = 0;
    ++batch.data.reading.unlabelled_rows;
  }
  for (const Index i : batch.incomplete) weights[i] = 0;
  const auto both = std::make_shared<std::pair<std::vector<double>, std::vector<double>>>(
      std::move(labels), std::move(weights));
  batch.data.labels = both->first.data();
  batch.data.weights = both->second.data();
  batch.data.storage.push_back(both);
}

}  // namespace fastlogit
