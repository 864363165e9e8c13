// Owners of CUDA's handles. A destructor cannot throw, so it drops the status; a fault on the
// device is sticky, and the next checked call reports it.
#pragma once

#include <memory>
#include <type_traits>

#include "fastlogit/matrix.h"
#include "runtime/check.h"

namespace fastlogit::gpu {

template <auto kRelease>
struct Releaser {
  template <class T>
  void operator()(T* handle) const {
    kRelease(handle);
  }
};

template <class Handle, auto kRelease>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<kRelease>>;

/// A queue of work on the current device. Nothing in it is done until `wait` returns.
class Stream {
 public:
  Stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    stream_.reset(stream);
  }

  [[nodiscard]] cudaStream_t get() const { return stream_.get(); }
  void wait() const { check(cudaStreamSynchronize(get()), "finish its work"); }

  template <class T>
  void upload(T* device, const T* host, Index count) const {
    check(cudaMemcpyAsync(device, host, count * sizeof(T), cudaMemcpyHostToDevice, get()),
          "copy to the GPU");
  }

  template <class T>
  void download(T* host, const T* device, Index count) const {
    check(cudaMemcpyAsync(host, device, count * sizeof(T), cudaMemcpyDeviceToHost, get()),
          "copy from the GPU");
  }

  template <class T>
  void copy(T* to, const T* from, Index count) const {
    check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDeviceToDevice, get()),
          "copy within the GPU");
  }

 private:
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
};

/// A place in a stream.
class Event {
 public:
  Event() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "create an event");
    event_.reset(event);
  }

  void record(const Stream& stream) const {
    check(cudaEventRecord(event_.get(), stream.get()), "record an event");
  }
  [[nodiscard]] cudaEvent_t get() const { return event_.get(); }
  /// Returns at once if the event was never recorded.
  void wait() const { check(cudaEventSynchronize(event_.get()), "wait for an event"); }

 private:
  Owned<cudaEvent_t, cudaEventDestroy> event_;
};

}  // namespace fastlogit::gpu
