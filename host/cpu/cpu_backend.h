#pragma once

#include <memory>
#include <string>

#include "core/backend.h"
#include "core/buffer.h"

namespace fastlogit {

/// Highway vectors on `threads` threads. The bits of a result do not depend on `threads`.
std::unique_ptr<Backend> open_cpu_backend(const Problem& problem, int threads);

/// One for each window of `draw`.
Buffer<float> score_rows(const Problem& problem, const CurvatureRequest& request,
                         const SampleDraw& draw, int threads);

/// The processor's name and the instruction set that the kernels use on it.
std::string describe_cpu();

}  // namespace fastlogit
