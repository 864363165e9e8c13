#pragma once

#include <memory>

#include "core/cuda_module.h"

namespace fastlogit::gpu {

std::unique_ptr<Backend> open_uploaded(const Problem& problem, const CudaOptions& options);

std::unique_ptr<Backend> open_sparse(const Problem& problem, const CudaOptions& options);
std::unique_ptr<Backend> open_generated(const SyntheticRows& rows, const CudaOptions& options);
Index dense_bytes_needed(const Problem& problem);
Index sparse_bytes_needed(const Problem& problem);
void download(const MatrixView& x, void* host);

CudaCeilings measure_ceilings(int index);

}  // namespace fastlogit::gpu
