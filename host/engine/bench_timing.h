// The measurements behind `bench`.
#pragma once

#include "core/backend.h"
#include "fastlogit/bench.h"

namespace fastlogit {

/// Bytes a second for a plain read of memory far larger than the caches.
double measure_read_ceiling(int threads, Index most_bytes);

/// The pass, the fixed steps and the default solver. `ceiling` is in bytes a second.
BenchTimes time_backend(Backend& backend, const PassRequest& pass, Index steps, double ceiling);

}  // namespace fastlogit
