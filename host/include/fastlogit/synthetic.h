// Seeded data with known true weights. docs/bench.md has the formulas.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "fastlogit/cluster.h"
#include "fastlogit/dataset.h"

#pragma GCC visibility push(default)
namespace fastlogit {

struct SyntheticOptions {
  Index rows = 0;
  Index features = 0;
  std::uint64_t seed = 0;
  Precision precision = Precision::float32;
  double signal = 2;       ///< The standard deviation of the true log-odds.
  double correlation = 0;  ///< Between neighbouring columns.
  double scale_min = 1;    ///< Columns' standard deviations run geometrically from this…
  double scale_max = 1;    ///< …to this.
  double offset = 0;       ///< A column's mean is up to this many standard deviations from 0.
  double positive_share = 0.5;
  Index levels = 0;          ///< The last this many features are one category, mostly rare levels.
  std::optional<int> tails;  ///< Degrees of freedom, for Student's t in place of normal columns.
  bool sorted = false;       ///< All negative rows come first.
  Index classes = 2;
  Index nonzeros =
      0;  ///< In each row, for sparse data whose columns' frequencies follow Zipf's law.
};

/// The model from which the labels are drawn.
Model true_model(const SyntheticOptions& options);

/// A row depends on the options and its number alone. These throw InputError on a bad option.
Dataset generate(const SyntheticOptions& options, Shard shard = {},
                 std::optional<int> threads = {});

/// Writes LIBSVM text if the data is sparse, .npy if `path` ends so, and otherwise CSV, in bounded
/// memory. The label is the last column unless `label_path` names a .npy file for it.
void generate_file(const SyntheticOptions& options, const std::string& path,
                   const std::optional<std::string>& label_path = {}, Shard shard = {},
                   std::optional<int> threads = {});

}  // namespace fastlogit
#pragma GCC visibility pop
