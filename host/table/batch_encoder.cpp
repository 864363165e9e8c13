#include "table/batch_encoder.h"

#include <cmath>
#include <format>

#include "core/text.h"
#include "table/cells.h"
#include "table/encoder.h"
#include "table/levels.h"

namespace fastlogit {

BatchEncoder::BatchEncoder(const Model& model, const BatchOptions& options)
    : inputs_(inputs_of(model)),
      missing_(options.missing.value_or(model.table.missing)),
      letter_case_(options.letter_case.value_or(model.table.letter_case)),
      folded_(model.table.letter_case == LetterCase::fold),
      sparse_(is_mostly_zero(inputs_)),
      levels_(inputs_.size()),
      lower_levels_(inputs_.size()),
      surprises_(inputs_.size()) {
  for (std::size_t slot = 0; slot < inputs_.size(); ++slot) {
    const std::vector<std::string>& levels = inputs_[slot].levels;
    for (int level = 0; level < std::ssize(levels); ++level) {
      levels_[slot].emplace(levels[level], level);
      lower_levels_[slot].emplace(lower_case(levels[level]), level);
    }
  }
}

bool BatchEncoder::knows_level(Index input, std::string_view text) const {
  return lower_levels_[input].contains(lower_case(canonical(text)));
}

int BatchEncoder::level_of(const Dictionary::Word& word, Index slot) const {
  const std::string name = canonical(word.text, word.origin->mark);
  if (const auto found = levels_[slot].find(name); found != levels_[slot].end())
    return found->second;
  place_of(word, slot).require_utf8(name);
  const auto alike = lower_levels_[slot].find(lower_case(name));
  if (alike == lower_levels_[slot].end()) return -1;
  if (folded_ || letter_case_ == LetterCase::fold) return alike->second;
  if (letter_case_ == LetterCase::keep) return -1;
  throw place_of(word, slot).error(case_clash(name, inputs_[slot].levels[alike->second]));
}

void BatchEncoder::find_incomplete(Block& block, Batch& batch) const {
  std::vector<Index> gappy;
  for (Index slot = 0; slot < std::ssize(inputs_); ++slot) {
    const Tally& tally = block.tally(slot);
    if (tally.missing == 0) continue;
    if (missing_ == Missing::drop) {
      gappy.push_back(slot);
    } else if (!inputs_[slot].is_category() && !inputs_[slot].mean) {
      throw tally.first_missing.error(
          "the value is missing, and the model has no mean for it; --missing drop skips such rows");
    } else if (missing_ == Missing::error) {
      throw tally.first_missing.error(
          "the value is missing; --missing mean or --missing drop goes on");
    }
  }
  for (Index i = 0; i < block.rows() && !gappy.empty(); ++i) {
    const double* row = block.cells() + i * block.width();
    if (std::ranges::any_of(gappy, [&](Index slot) { return std::isnan(row[slot]); })) {
      batch.incomplete.push_back(i);
    }
  }
}

std::vector<BatchEncoder::Surprise> BatchEncoder::encode(Block& block, Batch& batch) const {
  find_incomplete(block, batch);
  std::vector<Surprise> surprises(inputs_.size());
  std::vector<EncodedColumn> columns(inputs_.size());
  bool plain = true;
  for (Index slot = 0; slot < std::ssize(inputs_); ++slot) {
    const InputColumn& input = inputs_[slot];
    const Tally& tally = block.tally(slot);
    columns[slot] = {&input, slot};
    plain = plain && !input.is_category() && !input.marks_missing && tally.missing == 0;
    if (!input.marks_missing && missing_ == Missing::mean) surprises[slot].cells = tally.missing;
    if (!tally.words) continue;
    for (const Dictionary::Word& word : tally.words->words()) {
      columns[slot].level_of_code.push_back(level_of(word, slot));
      if (columns[slot].level_of_code.back() >= 0) continue;
      surprises[slot].cells += word.count;
      if (surprises[slot].example.empty()) surprises[slot].example = word.text;
    }
  }
  batch.data.x = block.slots(0, std::ssize(inputs_));
  if (!plain)
    fastlogit::encode(block.slots(0, std::ssize(inputs_)), columns, sparse_, 1, {}, batch.data);
  return surprises;
}

void BatchEncoder::count(const std::vector<Surprise>& surprises, const Batch& batch) {
  incomplete_ += std::ssize(batch.incomplete);
  for (std::size_t slot = 0; slot < surprises.size(); ++slot) {
    surprises_[slot].cells += surprises[slot].cells;
    if (surprises_[slot].example.empty()) surprises_[slot].example = surprises[slot].example;
  }
}

std::vector<std::string> BatchEncoder::notes() const {
  std::vector<std::string> notes;
  for (std::size_t slot = 0; slot < inputs_.size(); ++slot) {
    const auto& [cells, example] = surprises_[slot];
    const InputColumn& input = inputs_[slot];
    if (cells == 0) continue;
    notes.push_back(input.is_category()
                        ? std::format("{}: {} with an unseen level, such as {}, taken as {}",
                                      quote(input.name), counted(cells, "row"),
                                      example.empty() ? "an empty cell" : quote(example),
                                      input.baseline ? "the baseline" : "no level")
                        : std::format("{}: {} filled with the training mean", quote(input.name),
                                      counted(cells, "missing value")));
  }
  if (incomplete_ > 0) {
    notes.push_back(std::format("no result for {} with a missing value; --missing mean gives one",
                                counted(incomplete_, "row")));
  }
  return notes;
}

}  // namespace fastlogit
