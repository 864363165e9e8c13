#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fastlogit/dataset.h"
#include "fastlogit/devices.h"

#pragma GCC visibility push(default)
namespace fastlogit {

struct VerifyRow {
  std::string backend;
  Precision precision = Precision::float64;
  std::string check;
  double found = 0;  ///< The worst difference, or the figure that the check bounds.
  double limit = 0;

  [[nodiscard]] bool passed() const { return found <= limit; }
};

struct VerifyReport {
  std::vector<VerifyRow> rows;
  std::vector<DeviceInfo> devices;  ///< Those that are absent too.

  [[nodiscard]] bool passed() const;
};

/// Runs the watermelon tutorial, and seeded comparisons with the reference, on each back end
/// present. `test_set` is the other tutorial's testSet.txt.
VerifyReport verify(const std::optional<Dataset>& test_set = {});

}  // namespace fastlogit
#pragma GCC visibility pop
