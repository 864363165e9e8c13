// The one way to launch a kernel.
#pragma once

#include <cuda_runtime.h>

#include <utility>

#include "kernels/tuning.h"
#include "runtime/stream.h"

/// Declares a kernel. Its bounds and `launch` share one block size, so they cannot disagree.
/// `resident_blocks` must fit on a multiprocessor, which caps registers at 256 / resident_blocks.
#define FASTLOGIT_KERNEL(resident_blocks) \
  __global__ void __launch_bounds__(::fastlogit::gpu::kBlockThreads, resident_blocks)

/// All shared memory is dynamic and has this name, so a launch states the whole amount.
extern __shared__ double shared_memory[];

namespace fastlogit::gpu {

/// More than this would need cudaFuncSetAttribute first.
inline constexpr int kMostSharedBytes = 48 << 10;

template <int kSharedBytes, class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), Index blocks, const Stream& stream,
            Arguments&&... arguments) {
  static_assert(kSharedBytes <= kMostSharedBytes);
  if (blocks > INT32_MAX) throw MachineError("the problem is too large for one CUDA launch");
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(kBlockThreads);
  config.dynamicSmemBytes = kSharedBytes;
  config.stream = stream.get();
  check(cudaLaunchKernelEx(&config, kernel, std::forward<Arguments>(arguments)...),
        "launch a kernel");
}

}  // namespace fastlogit::gpu
