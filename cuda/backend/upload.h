// Host threads pack rows into one pinned buffer while the copy engine empties the other.
#pragma once

#include "backend/resident.h"
#include "backend/workspace.h"

namespace fastlogit::gpu {

/// Queues a copy of a problem of any layout and stride. Its host memory is not needed afterwards.
/// Throws NonFiniteValue, whose rows count from `first_row`.
template <class T>
void queue_upload(const Problem& problem, const Resident<T>& to, Workspace& work,
                  Index first_row = 0);

/// Waits for the work that a matrix's owner has queued, as DLPack's exchange on that stream asks.
inline void wait_for_owner() {
  check(cudaStreamSynchronize(cudaStreamLegacy), "wait for the matrix");
}

}  // namespace fastlogit::gpu
