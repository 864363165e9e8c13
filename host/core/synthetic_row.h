// Makes one synthetic row, on the host or on a GPU. Both draw the same integers; their logarithms
// and sines may differ in the last bits.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/random.h"

namespace fastlogit {

struct SyntheticColumn {
  double weight = 0;  ///< On the standardised value.
  double scale = 1;
  double mean = 0;
};

struct SyntheticRecipe {
  std::uint64_t seed = 0;
  Index numeric = 0;
  Index levels = 0;
  const SyntheticColumn* columns = nullptr;  ///< The numeric ones, then the levels.
  double intercept = 0;
  double correlation = 0;
  double fresh = 1;          ///< √(1 - correlation²)
  int tails = 0;             ///< 0 for normal columns.
  Index first_positive = 0;  ///< 0 unless the rows are sorted.
  Index classes = 2;
  const double* models = nullptr;  ///< The true ones, as a Backend takes them.
};

struct SyntheticRows {
  SyntheticRecipe recipe;
  Precision precision = Precision::float32;
  Index first = 0;
  Index count = 0;
};

/// Standard normal numbers by Box and Muller's method, from one sequence.
class Normals {
 public:
  FASTLOGIT_PORTABLE Normals(std::uint64_t seed, RandomUse use, Index sequence, std::uint64_t first)
      : seed_(seed), use_(use), sequence_(sequence), position_(first) {}

  /// Uniform on (0, 1).
  FASTLOGIT_PORTABLE double uniform() {
    if (left_ == 0) {
      words_ = random_words(seed_, use_, sequence_, position_++);
      left_ = 4;
    }
    // Moving the words down, where indexing would do, keeps them in a GPU's registers.
    const std::uint32_t word = words_[0];
    words_ = {{words_[1], words_[2], words_[3], 0}};
    --left_;
    return (word + 0.5) * 0x1p-32;
  }

  FASTLOGIT_PORTABLE float next() {
    has_spare_ = !has_spare_;
    if (!has_spare_) return spare_;
    const float radius = std::sqrt(-2 * std::log(static_cast<float>(uniform())));
    const auto half_angle = static_cast<float>((uniform() - 0.5) * 3.141592653589793);
    const float sine = sine_of(half_angle);
    const float cosine = sine_of(1.5707964F - std::fabs(half_angle));
    spare_ = radius * 2 * sine * cosine;
    return radius * (cosine * cosine - sine * sine);
  }

 private:
  /// Taylor's series, good to float32 for |x| ≤ π/2. The library's sine needs local memory on a
  /// GPU.
  FASTLOGIT_PORTABLE static float sine_of(float x) {
    const float square = x * x;
    float sum = 1;
    for (int n = 12; n >= 2; n -= 2)
      sum = 1 - sum * square * (1.0F / static_cast<float>(n * (n + 1)));
    return x * sum;
  }

  std::uint64_t seed_;
  RandomUse use_;
  std::uint64_t sequence_;
  std::uint64_t position_;
  RandomWords words_{};
  int left_ = 0;
  float spare_ = 0;
  bool has_spare_ = false;
};

/// What a row's numeric values are multiplied by: 1, or √((ν - 2) / χ²), which makes them Student's
/// t with variance 1.
FASTLOGIT_PORTABLE inline double draw_spread(int tails, Normals& random) {
  float squares = 0;
  for (int i = 0; i < tails; ++i) {
    const float normal = random.next();
    squares += normal * normal;
  }
  return tails == 0 ? 1 : std::sqrt(static_cast<float>(tails - 2) / std::fmax(squares, 1e-12F));
}

/// Level l, from 1, has a chance in proportion to 1 / (l · (l + 1)).
FASTLOGIT_PORTABLE inline Index draw_level(Index levels, Normals& random) {
  const auto count = static_cast<double>(levels);
  const auto level = static_cast<Index>(static_cast<float>(count + 1) /
                                        static_cast<float>(count + 1 - random.uniform() * count));
  return (level < levels ? level : levels) - 1;
}

/// Draws a label from the true models, given the values of a row. `indices` is null if it is dense.
/// The best of the classes' margins after Gumbel noise follows the softmax.
template <class T>
FASTLOGIT_PORTABLE T draw_label(const SyntheticRecipe& recipe, const T* x,
                                const std::int32_t* indices, Index count, Normals& random) {
  const Index features = recipe.numeric + recipe.levels;
  Index label = 0;
  double best = 0;
  for (Index k = 0; k < recipe.classes; ++k) {
    double margin = -std::log(-std::log1p(-static_cast<float>(0.9999999 * random.uniform())));
    if (recipe.classes > 2 || k == 1) {
      const double* model = recipe.models + (recipe.classes > 2 ? k : 0) * (features + 1);
      margin += model[features];
      for (Index at = 0; at < count; ++at)
        margin += x[at] * model[indices == nullptr ? at : indices[at]];
    }
    if (k > 0 && margin <= best) continue;
    best = margin;
    label = k;
  }
  return static_cast<T>(label);
}

/// Writes the features of row number `row` to `x`, and returns its label.
template <class T>
FASTLOGIT_PORTABLE T make_row(const SyntheticRecipe& recipe, Index row, T* x) {
  // A sorted row is drawn again until it has the class that its place calls for: twice on average.
  for (std::uint64_t attempt = 0;; ++attempt) {
    Normals random(recipe.seed, RandomUse::synthetic_row, row, attempt << 24);
    // A row is positive when its margin exceeds a draw from the logistic distribution.
    const double chance = random.uniform();
    const float cut = std::log(static_cast<float>(chance) / static_cast<float>(1 - chance));
    const double spread = draw_spread(recipe.tails, random);
    double margin = recipe.intercept;
    double value = 0;
    for (Index j = 0; j < recipe.numeric; ++j) {
      value = j == 0 ? spread * random.next()
                     : recipe.correlation * value + recipe.fresh * spread * random.next();
      margin += recipe.columns[j].weight * value;
      x[j] = static_cast<T>(recipe.columns[j].mean + recipe.columns[j].scale * value);
    }
    if (recipe.levels > 0) {
      const Index level = draw_level(recipe.levels, random);
      for (Index l = 0; l < recipe.levels; ++l) x[recipe.numeric + l] = l == level ? 1 : 0;
      margin += recipe.columns[recipe.numeric + level].weight;
    }
    if (recipe.classes > 2)
      return draw_label(recipe, x, nullptr, recipe.numeric + recipe.levels, random);
    const bool positive = margin > cut;
    if (recipe.first_positive == 0 || positive == (row >= recipe.first_positive)) {
      return positive ? 1 : 0;
    }
  }
}

}  // namespace fastlogit
