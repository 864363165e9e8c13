// Opens a back end on all the rows if they fit, and otherwise one that streams them.
#pragma once

#include "core/cuda_module.h"

namespace fastlogit {

struct Placed {
  std::unique_ptr<Backend> backend;
  bool streamed = false;
};

Placed place_on_cpu(const Problem& problem, int threads);
Placed place_on_gpu(const Problem& problem, const CudaOptions& options);

}  // namespace fastlogit
