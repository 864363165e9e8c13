#pragma once

#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/system_error.h>

#ifdef FASTLOGIT_EMULATED
#include "emulation/thrust_policy.h"
#endif
#include "runtime/stream.h"

namespace fastlogit::gpu {

inline thrust::counting_iterator<Index> from_zero() { return thrust::counting_iterator<Index>(0); }

/// Calls `algorithm(policy)`, which waits for the stream. Thrust's errors become ours.
template <class Algorithm>
auto with_thrust(const Stream& stream, const char* action, const Algorithm& algorithm) {
  try {
    return algorithm(thrust::cuda::par.on(stream.get()));
  } catch (const std::exception& error) {
    throw MachineError(std::string("Thrust could not ") + action + ": " + error.what());
  }
}

}  // namespace fastlogit::gpu
