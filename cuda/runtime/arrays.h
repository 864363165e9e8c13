#pragma once

#include "runtime/stream.h"

namespace fastlogit::gpu {

/// Uninitialised memory that CUDA allocates. Releasing it waits for the device's work.
template <class T, cudaError_t (*kAllocate)(void**, std::size_t), auto kRelease>
class CudaArray {
 public:
  CudaArray() = default;
  explicit CudaArray(Index size) { ensure(size); }

  /// Makes room for `size` elements. The contents are lost if it has to grow.
  T* ensure(Index size) {
    if (size > size_) {
      release_if_over(0);
      void* memory = nullptr;
      const std::size_t bytes = size * sizeof(T);
      check(kAllocate(&memory, bytes), ("allocate " + std::to_string(bytes) + " bytes").c_str());
      data_.reset(static_cast<T*>(memory));
      size_ = size;
    }
    return data();
  }

  void release_if_over(Index max_bytes) {
    if (size_ * Index{sizeof(T)} <= max_bytes) return;
    data_.reset();
    size_ = 0;
  }

  [[nodiscard]] T* data() const { return data_.get(); }

 private:
  Owned<T*, kRelease> data_;
  Index size_ = 0;
};

template <class T>
using DeviceArray = CudaArray<T, cudaMalloc, cudaFree>;

/// Host memory that the copy engines read and write directly, while the host goes on.
template <class T>
using PinnedArray = CudaArray<T, cudaMallocHost, cudaFreeHost>;

}  // namespace fastlogit::gpu
