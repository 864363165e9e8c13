// The back ends that one suite holds to the reference.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "core/cuda_module.h"

namespace fastlogit {

inline constexpr std::array kPrecisions = {Precision::float32, Precision::float64};

struct TestTarget {
  std::string name;
  MachineOptions machine;
  std::int64_t instruction_set = 0;  ///< A Highway target, or 0 for the best.

  friend std::ostream& operator<<(std::ostream& out, const TestTarget& target) {
    return out << target.name;
  }
};

/// The reference, the CPU on each instruction set that it has, and both CUDA paths.
std::vector<TestTarget> all_targets();
std::vector<TestTarget> cuda_targets();

/// Skips the CUDA targets without a GPU, unless FASTLOGIT_REQUIRE_CUDA is set.
class OnEachTarget : public testing::TestWithParam<TestTarget> {
 protected:
  void SetUp() override;
  void TearDown() override;

  static const MachineOptions& machine() { return GetParam().machine; }
  static bool on_cuda() { return machine().device.kind == DeviceKind::cuda; }
  static std::unique_ptr<Backend> open(const Problem& problem, const CudaTuning& tuning = {},
                                       int threads = 2);
};

#define FASTLOGIT_ON_EACH_TARGET(Suite)                                            \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(::fastlogit::all_targets()), \
                           testing::PrintToStringParamName())

}  // namespace fastlogit
