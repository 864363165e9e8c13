// Encodes blocks for a model, as training did.
#pragma once

#include <string>
#include <vector>

#include "table/block.h"

namespace fastlogit {

class BatchEncoder {
 public:
  /// What a batch held that training never saw, for each input.
  struct Surprise {
    Index cells = 0;
    std::string example;
  };

  BatchEncoder(const Model& model, const BatchOptions& options);

  [[nodiscard]] const std::vector<InputColumn>& inputs() const { return inputs_; }
  [[nodiscard]] bool knows_level(Index input, std::string_view text) const;

  /// The block's first slots are the inputs, and the batch borrows from it. Threads may call this
  /// at once.
  std::vector<Surprise> encode(Block& block, Batch& batch) const;

  void count(const std::vector<Surprise>& surprises, const Batch& batch);
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  using LevelIndex = tsl::robin_map<std::string, int>;

  [[nodiscard]] int level_of(const Dictionary::Word& word, Index slot) const;
  void find_incomplete(Block& block, Batch& batch) const;

  std::vector<InputColumn> inputs_;
  Missing missing_;
  LetterCase letter_case_;
  bool folded_;  // The model's levels are in lower case.
  bool sparse_;
  std::vector<LevelIndex> levels_;
  std::vector<LevelIndex> lower_levels_;
  std::vector<Surprise> surprises_;
  Index incomplete_ = 0;
};

}  // namespace fastlogit
