// Lets a fit be stopped, saved and taken up again.
#pragma once

#include <cmath>
#include <map>

#include "core/archive.h"
#include "core/stopwatch.h"

namespace fastlogit {

/// Solvers list their variables with `keep`, and call `mark` wherever those alone settle the rest
/// of the fit. A fit that is given them back goes on to the same bits.
class Watch {
 public:
  using State = std::map<std::string, std::string>;
  using Variables = std::function<void(Archive&)>;

  /// Thrown by `check`.
  struct Stopped {};

  struct Best {
    std::vector<double> coefficients;
    double objective = NAN;  ///< If it is known.
  };

  /// Keeps some variables in the state for as long as it lives.
  class [[nodiscard]] Kept {
   public:
    Kept(Watch& watch, const char* name, const Variables& variables);
    Kept(const Kept&) = delete;
    Kept& operator=(const Kept&) = delete;
    ~Kept() { watch_.kept_.pop_back(); }

    bool restored = false;  ///< They have been set from the state that the fit was given.

   private:
    Watch& watch_;
  };

  Kept keep(const char* name, const Variables& variables) { return {*this, name, variables}; }

  void check() const {
    if (stop && stop()) throw Stopped();
  }

  /// Takes the model if it is no worse than the best so far.
  template <class Coefficients>
  void offer(double objective, const Coefficients& coefficients) {
    if (stop && !(objective > best.objective)) best = {coefficients(), objective};
  }

  /// Copies the state unless that would take over 5% of the time, and saves it if that is due.
  void mark();

  /// Saves the last copy.
  void flush();

  std::function<bool()> stop;
  std::function<void(const State&)> save;
  std::optional<double> save_seconds;
  State given;
  Best best;
  Index iterations = 0;
  double passes = 0;  ///< Of this run, for the summary of one that is stopped.

 private:
  std::vector<std::pair<const char*, Variables>> kept_;
  State copy_;
  Stopwatch since_copy_;
  Stopwatch since_save_;
  double copy_seconds_ = 0;
  double wait_seconds_ = 0;
};

}  // namespace fastlogit
