// Times each back end on synthetic data, after checking it against the reference.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fastlogit/devices.h"
#include "fastlogit/synthetic.h"

#pragma GCC visibility push(default)
namespace fastlogit {

struct BenchOptions {
  SyntheticOptions data;  ///< Rows or features of 0 mean a sweep over that side.
  Index steps = 20;       ///< In the fixed-step fit.
  std::optional<int> threads;
};

struct BenchTimes {
  double pass = 0;
  double bytes_per_second = 0;
  double ceiling_share = 0;
  double fixed_steps = 0;
  double solver = 0;  ///< A whole fit by the default solver, with C = 1.
  double solver_passes = 0;
  std::optional<double> upload;  ///< Absent on the CPU, and for data made on the GPU.
  /// The CPU on all threads over this back end, on the default solver. Absent if the CPU did not
  /// run.
  std::optional<double> speedup;
  std::optional<double> speedup_with_upload;
};

struct BenchResult {
  std::string backend;
  Device device;
  Index rows = 0;
  Index features = 0;
  Index checked_rows = 0;  ///< Fewer than `rows` only if the data does not fit on the host.
  double mismatch = 0;     ///< From the reference, as a share of what rounding allows.
  std::optional<BenchTimes> times;  ///< Absent after a mismatch, and under emulation.

  [[nodiscard]] bool passed() const { return mismatch <= 1; }
};

struct BenchCeiling {
  std::string name;
  double bytes_per_second = 0;
};

/// The fewest rows measured from which a GPU beat the CPU at every larger size. Absent if it never
/// did.
struct Crossover {
  Index features = 0;
  std::optional<Index> on_device;
  std::optional<Index> with_upload;
};

struct BenchReport {
  Precision precision = Precision::float32;
  Index steps = 0;
  std::vector<DeviceInfo> devices;
  std::vector<BenchCeiling> ceilings;
  std::vector<BenchResult> results;
  std::vector<Crossover>
      crossovers;                  ///< One for each width at which a GPU was timed beside the CPU.
  std::vector<std::string> notes;  ///< What did not run, and why.

  [[nodiscard]] bool passed() const;
};

/// `starting` is told of each shape before it runs.
BenchReport bench(const BenchOptions& options,
                  const std::function<void(Index rows, Index features)>& starting = {});

std::vector<Crossover> find_crossovers(const std::vector<BenchResult>& results);

}  // namespace fastlogit
#pragma GCC visibility pop
