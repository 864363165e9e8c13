#include "support/targets.h"

#include <hwy/targets.h>

#include <cstdlib>

#include "engine/hardware.h"
#include "engine/module_loader.h"

namespace fastlogit {

std::vector<TestTarget> cuda_targets() {
  return {{"cuda_single_pass", {{DeviceKind::cuda}, CudaPath::single_pass}},
          {"cuda_cublas", {{DeviceKind::cuda}, CudaPath::cublas}}};
}

std::vector<TestTarget> all_targets() {
  std::vector<TestTarget> targets = {{"reference", {{DeviceKind::reference}}}};
  for (const std::int64_t set : hwy::SupportedAndGeneratedTargets()) {
    targets.push_back({std::string("cpu_") + hwy::TargetName(set), {{DeviceKind::cpu}}, set});
  }
  for (const TestTarget& target : cuda_targets()) targets.push_back(target);
  return targets;
}

void OnEachTarget::SetUp() {
  hwy::SetSupportedTargetsForTest(GetParam().instruction_set);
  if (!on_cuda()) return;
  const DeviceInfo gpu = list_devices().back();
  if (std::getenv("FASTLOGIT_REQUIRE_CUDA") != nullptr) {
    ASSERT_TRUE(gpu.available) << gpu.description;
  }
  if (!gpu.available) GTEST_SKIP() << "no GPU: " << gpu.description;
}

void OnEachTarget::TearDown() { hwy::SetSupportedTargetsForTest(0); }

std::unique_ptr<Backend> OnEachTarget::open(const Problem& problem, const CudaTuning& tuning,
                                            int threads) {
  if (on_cuda()) return cuda_module().open(problem, {0, machine().cuda_path, threads, tuning});
  return open_backend(problem, {.device = machine().device, .threads = threads}).backend;
}

}  // namespace fastlogit
