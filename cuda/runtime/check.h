// Every CUDA and cuBLAS call goes through `check`.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <string>

#include "fastlogit/error.h"

namespace fastlogit::gpu {

/// `action` completes the sentence "CUDA could not …".
inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it, or the next library to ask would take it for its own.
  throw MachineError(std::string("CUDA could not ") + action + ": " + cudaGetErrorString(status));
}

inline void check(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw MachineError(std::string("cuBLAS could not ") + action + ": " +
                     cublasGetStatusString(status));
}

}  // namespace fastlogit::gpu
