#pragma once

#include <memory>

#include "core/backend.h"

namespace fastlogit {

/// Scalar float64 on one thread. It shares no arithmetic with the back ends that it checks.
std::unique_ptr<Backend> open_reference_backend(const Problem& problem);

}  // namespace fastlogit
