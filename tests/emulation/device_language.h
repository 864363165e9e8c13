// CUDA's language extensions for g++. The build includes this first in every .cu file; the
// toolkit's own headers stay in use. Whatever is missing here is a compile or link error.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define __shared__ __attribute__((weak))  // Legal after `extern`; grid.cpp defines the array.
#define __launch_bounds__(...)
#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>

extern uint3 threadIdx;
extern uint3 blockIdx;

namespace fastlogit::emulation {

/// `line` tells call sites apart: threads that must meet have to meet at the same one.
void wait_for_block(int line);
std::uint64_t exchange_in_warp(unsigned mask, std::uint64_t value, int lane_xor, int line);
cudaError_t queue_kernel(const cudaLaunchConfig_t& config, void (*run)(const void*),
                         const std::shared_ptr<const void>& call);

/// A launch's arguments lie in host memory, so the race checker must not see them being read.
template <class Call>
__attribute__((no_sanitize("thread"))) void run_unchecked(const void* call) {
  (*static_cast<const Call*>(call))();
}

/// Stands in for the toolkit's template, which forgets the arguments' types.
template <class... Parameters, class... Arguments>
cudaError_t launch_kernel(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                          Arguments&&... arguments) {
  static_assert((std::is_trivially_copyable_v<Parameters> && ...));
  auto call = [kernel, ... copies = Parameters(arguments)]()
                  __attribute__((no_sanitize("thread"))) { kernel(copies...); };
  return queue_kernel(*config, run_unchecked<decltype(call)>,
                      std::make_shared<decltype(call)>(call));
}

}  // namespace fastlogit::emulation

#define cudaLaunchKernelEx ::fastlogit::emulation::launch_kernel

inline void __syncthreads(int line = __builtin_LINE()) {
  fastlogit::emulation::wait_for_block(line);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int lane_xor, int line = __builtin_LINE()) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T));
  bits = fastlogit::emulation::exchange_in_warp(mask, bits, lane_xor, line);
  std::memcpy(&value, &bits, sizeof(T));
  return value;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
