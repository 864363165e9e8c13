#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

#include "backend/model_buffer.h"
#include "core/cuda_module.h"
#include "runtime/blas.h"
#include "runtime/device.h"

namespace fastlogit::gpu {

/// One of the two pinned buffers through which rows are uploaded.
struct StagingBuffer {
  PinnedArray<std::byte> memory;
  Event copied;  ///< Recorded after the last copy from `memory`.
};

/// A stream, with the handles and pinned memory that are slow to create. A back end shares one with
/// its samples, and later back ends reuse it.
class Workspace {
 public:
  /// Selects the GPU, and returns an idle workspace on it or else a new one.
  static std::shared_ptr<Workspace> acquire(const CudaOptions& options);

  /// Started on first use: the single-pass path needs it only for Hessians.
  const Blas& blas() {
    if (!blas_) blas_.emplace(stream);
    return *blas_;
  }

  template <class C>
  ModelBuffer<C>& models() {
    return std::get<ModelBuffer<C>>(models_);
  }

  /// Alternates between the two buffers, and waits until the returned one is free.
  StagingBuffer& acquire_staging_buffer() {
    StagingBuffer& buffer = staging_buffers_[staged_count_++ % staging_buffers_.size()];
    buffer.copied.wait();
    return buffer;
  }

  /// Copies results to the host, and waits for them.
  template <class T>
  void fetch(const T* device, std::span<double> out) {
    constexpr Index kMaxCount = kStagingBytes / sizeof(double);  // Bounds the pinned memory.
    for (Index first = 0; first < std::ssize(out); first += kMaxCount) {
      const Index count = std::min(kMaxCount, std::ssize(out) - first);
      T* pinned = reinterpret_cast<T*>(download_buffer_.ensure(count));
      stream.download(pinned, device + first, count);
      stream.wait();
      std::copy_n(pinned, count, &out[first]);
    }
  }

  /// Whole waves of blocks over `rows` rows of `vectors` vectors.
  [[nodiscard]] RowGrid grid_over(Index rows, Index vectors) const {
    return RowGrid::over(rows, team_size(vectors), gpu.multiprocessors);
  }

  CudaOptions options;
  const Gpu& gpu;
  Stream stream;
  DeviceArray<double> scratch;  ///< These three hold nothing from one call to the next.
  DeviceArray<double> results;
  DeviceArray<double> curvatures;

 private:
  Workspace(const Gpu& selected_gpu, unsigned long long context_id)
      : gpu(selected_gpu), context_id_(context_id) {}
  static void release(Workspace* workspace) noexcept;

  unsigned long long context_id_;
  std::optional<Blas> blas_;
  std::tuple<ModelBuffer<float>, ModelBuffer<double>> models_;
  PinnedArray<double> download_buffer_;
  std::array<StagingBuffer, 2> staging_buffers_;
  std::size_t staged_count_ = 0;
};

}  // namespace fastlogit::gpu
