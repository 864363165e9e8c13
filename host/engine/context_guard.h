#pragma once

#include <dlfcn.h>

#include <memory>

namespace fastlogit {

/// Choosing a GPU changes the thread's CUDA context, which PyTorch and CuPy take for their current
/// device. The result puts it back when it goes. Unlike cudaSetDevice, that never makes a context.
inline std::shared_ptr<void> keep_cuda_context() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return nullptr;
  const auto get = reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"));
  const auto set = reinterpret_cast<int (*)(void*)>(dlsym(driver, "cuCtxSetCurrent"));
  void* context = nullptr;
  if (get == nullptr || set == nullptr || get(&context) != 0 || context == nullptr) return nullptr;
  return {context, set};
}

}  // namespace fastlogit
