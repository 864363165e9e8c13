// Lets thrust::cuda::par.on(stream) run an algorithm on Thrust's sequential C++ system, after the
// work already queued and with device memory mapped.
#pragma once

#include <thrust/system/cpp/execution_policy.h>

#include "emulation/memory.h"
#include "emulation/queue.h"

namespace fastlogit::emulation {

struct OnDevice : thrust::cpp::execution_policy<OnDevice> {
  DeviceAccess access;
};

struct ParallelPolicy {
  static OnDevice on(cudaStream_t stream) {
    run_queue(stream);
    return {};
  }
};

}  // namespace fastlogit::emulation

namespace thrust::cuda {
inline constexpr fastlogit::emulation::ParallelPolicy par;
}
