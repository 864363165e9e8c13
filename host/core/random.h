// Counter-based random numbers: a value depends on the seed and its position alone.
#pragma once

#include <Random123/philox.h>

#include <cstdint>
#include <span>

#include "core/portable.h"
#include "fastlogit/matrix.h"

namespace fastlogit {

/// Each use of a seed has its own stream, so that no two uses see the same numbers.
enum class RandomUse : std::uint32_t {
  row_order,
  power_iteration,
  check_problem,
  synthetic_plan,
  synthetic_row,
  folds
};

using RandomWords = r123::Philox4x32::ctr_type;

/// The four 32-bit words at `position` in `sequence`.
FASTLOGIT_PORTABLE inline RandomWords random_words(std::uint64_t seed, RandomUse use,
                                                   std::uint64_t sequence, std::uint64_t position) {
  // The counter is 128 bits: 64 of sequence, 56 of position and 8 of use.
  const RandomWords counter = {
      {static_cast<std::uint32_t>(sequence), static_cast<std::uint32_t>(sequence >> 32),
       static_cast<std::uint32_t>(position),
       static_cast<std::uint32_t>(position >> 32) << 8 | static_cast<std::uint32_t>(use)}};
  const r123::Philox4x32::key_type key = {
      {static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32)}};
  return r123::Philox4x32()(counter, key);
}

/// Reads one sequence from its start.
class Random {
 public:
  Random(std::uint64_t seed, RandomUse use, std::uint64_t sequence = 0)
      : seed_(seed), use_(use), sequence_(sequence) {}

  std::uint64_t bits() {
    const std::uint64_t half = position_ % 2;
    if (half == 0) words_ = random_words(seed_, use_, sequence_, position_ / 2);
    ++position_;
    return std::uint64_t{words_[2 * half]} << 32 | words_[2 * half + 1];
  }

  /// Uniform on [low, high).
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * (static_cast<double>(bits() >> 11) * 0x1p-53);
  }

  /// Uniform on 0 … bound - 1, with a bias of at most bound / 2^64.
  Index below(Index bound) {
    return static_cast<Index>(static_cast<__uint128_t>(bits()) * bound >> 64);
  }

  /// Fills `order` with a permutation of 0 … size - 1. Unlike std::shuffle, every standard library
  /// gives the same one.
  void permutation(std::span<Index> order) {
    for (Index i = 0; i < std::ssize(order); ++i) {
      const Index other = below(i + 1);
      order[i] = order[other];
      order[other] = i;
    }
  }

 private:
  std::uint64_t seed_;
  RandomUse use_;
  std::uint64_t sequence_;
  std::uint64_t position_ = 0;
  RandomWords words_{};
};

}  // namespace fastlogit
