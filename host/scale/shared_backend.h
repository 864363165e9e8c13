#pragma once

#include "core/backend.h"

namespace fastlogit {

/// One back end over the rows of all the processes. `own` is on this one's, and is null if it has
/// none; `x` gives their shape. The result is null if no process has any.
std::unique_ptr<Backend> share_backend(std::unique_ptr<Backend> own, const MatrixShape& x,
                                       const Cluster& cluster);

}  // namespace fastlogit
