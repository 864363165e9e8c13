// A stream does nothing until the host waits for it, so a missing wait gives a wrong result.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>

namespace fastlogit::emulation {

void queue_work(cudaStream_t stream, std::function<void()> work);

/// How much work has ever been queued, on any stream: a place to wait for.
std::uint64_t queued_work();

/// Runs one stream's work, and no other's.
void run_queue(cudaStream_t stream, std::uint64_t until = queued_work());

void run_all_queues();

}  // namespace fastlogit::emulation
