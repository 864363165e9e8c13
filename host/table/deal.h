// Splits rows at random, but evenly within each class.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "fastlogit/read.h"

namespace fastlogit {

/// Gives each row a card. Each class has a shuffled deck, whose cards are `card(class, size,
/// position)`.
std::vector<std::int16_t> deal_rows(const Dataset& data, std::uint64_t seed,
                                    const std::function<Index(Index, Index, Index)>& card);

/// 1 for each row that stays for training. Every class keeps one. Throws InputError if none is held
/// out.
std::vector<char> rows_to_train_on(const Dataset& data, const Holdout& holdout);

/// Moves the held-out rows of a finished matrix to `data.holdout`. Both parts are copies.
void hold_out_rows(Dataset& data, const Holdout& holdout, int threads);

}  // namespace fastlogit
