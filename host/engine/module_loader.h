#pragma once

#include "core/cuda_module.h"

namespace fastlogit {

/// Loads it on first use. Throws MachineError, with the reason, if it cannot.
CudaModule& cuda_module();

/// False if there is no driver. That is quick to learn, and the module is slow and large to load.
bool may_have_gpu();

}  // namespace fastlogit
