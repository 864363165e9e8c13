#include "table/deal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "core/archive.h"
#include "core/random.h"
#include "core/row_sample.h"
#include "fastlogit/error.h"

namespace fastlogit {

std::vector<std::int16_t> deal_rows(const Dataset& data, std::uint64_t seed,
                                    const std::function<Index(Index, Index, Index)>& card) {
  const MatrixView labels = as_column({data.x}, data.labels);
  const auto class_of = [&](Index i) {
    return data.classes.empty() ? 0 : static_cast<Index>(labels.element(i));
  };
  // Every process shuffles the whole decks, and draws its rows' cards from them.
  std::vector<Index> own(std::max<std::size_t>(data.classes.size(), 1));
  for (Index i = 0; i < labels.rows; ++i) ++own[class_of(i)];
  std::vector<std::vector<std::int16_t>> decks(own.size());
  std::vector<Index> left(own.size());
  const std::vector<std::vector<Index>> counts = gather(data.cluster, own);
  for (Index rank = 0; rank < std::ssize(counts); ++rank) {
    for (std::size_t k = 0; k < own.size(); ++k) {
      decks[k].resize(decks[k].size() + counts[rank][k]);
      left[k] += rank >= data.cluster.rank().index ? counts[rank][k] : 0;
    }
  }

  Random random(seed, RandomUse::folds);
  for (Index k = 0; k < std::ssize(decks); ++k) {
    std::vector<std::int16_t>& deck = decks[k];
    for (Index i = 0; i < std::ssize(deck); ++i) {
      deck[i] = static_cast<std::int16_t>(card(k, std::ssize(deck), i));
      std::swap(deck[i], deck[random.below(i + 1)]);
    }
  }
  std::vector<std::int16_t> cards(labels.rows);
  for (Index i = 0; i < labels.rows; ++i) cards[i] = decks[class_of(i)][--left[class_of(i)]];
  return cards;
}

std::vector<char> rows_to_train_on(const Dataset& data, const Holdout& holdout) {
  // What one class's share is rounded by is carried to the next, so that the total is right.
  double owed = 0;
  Index held = 0;
  const auto cards =
      deal_rows(data, holdout.seed, [&](Index /*which*/, Index size, Index position) {
        if (position == 0) {
          owed += holdout.share * static_cast<double>(size);
          held = std::clamp<Index>(std::llround(owed), 0, size - 1);
          owed -= static_cast<double>(held);
        }
        return position < held ? 0 : 1;
      });
  if (!std::ranges::contains(cards, 0)) {
    throw InputError(
        std::format("--holdout {}: of {} rows, that is none", holdout.share, cards.size()));
  }
  return {cards.begin(), cards.end()};
}

void hold_out_rows(Dataset& data, const Holdout& holdout, int threads) {
  const std::vector<char> trains = rows_to_train_on(data, holdout);
  std::array<std::vector<KeptRow>, 2> parts;
  for (Index i = 0; i < data.x.rows; ++i) parts[trains[i] == 0 ? 0 : 1].push_back({i, 1});
  const Dataset whole = data;
  const auto take = [&](const std::vector<KeptRow>& rows, Dataset& into) {
    const OwnedProblem copy = copy_rows({whole.x, whole.labels, whole.weights}, rows, threads);
    into.x = copy.problem.x;
    into.labels = copy.problem.labels;
    into.weights = whole.weights == nullptr ? nullptr : copy.problem.row_weights;
    into.storage = {copy.memory};
  };
  const auto held = std::make_shared<Dataset>(whole);
  take(parts[0], *held);
  take(parts[1], data);
  data.holdout = held;
}

}  // namespace fastlogit
