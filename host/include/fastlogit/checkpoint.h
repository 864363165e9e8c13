// Stopping a fit early, and going on from where it was.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "fastlogit/model.h"

#pragma GCC visibility push(default)
namespace fastlogit {

struct Checkpoint {
  Model model;          ///< The best so far.
  std::string data;     ///< A digest of the rows.
  std::string options;  ///< Those that steer the fit.
  /// The solver's variables. Without them, a fit starts from `model`.
  std::map<std::string, std::string> state;
};

/// Throws InputError unless the file is a whole checkpoint.
Checkpoint load_checkpoint(const std::string& path);

/// The file is replaced whole or not at all.
void save_checkpoint(const Checkpoint& checkpoint, const std::string& path);

struct RunControl {
  /// Asked before each pass. Once it says so, the fit ends as `interrupted`, with its best model.
  std::function<bool()> stop;
  /// After this the fit ends as `not_converged`. The data's `load_seconds` count.
  std::optional<double> max_seconds;

  /// Throws InputError if it is of other data or options. In a cluster, the first rank's counts.
  std::optional<Checkpoint> resume;
  /// Called at intervals, and when the fit ends or is stopped; in a cluster, on the first rank.
  std::function<void(const Checkpoint&)> save;
  /// Default: one second, or fifty times as long as the last save took.
  std::optional<double> save_seconds;
};

}  // namespace fastlogit
#pragma GCC visibility pop
