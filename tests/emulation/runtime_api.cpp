// The calls of the CUDA runtime that the module makes, on one small emulated GPU.
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <vector>

#include "emulation/fault.h"
#include "emulation/memory.h"
#include "emulation/queue.h"

using namespace fastlogit::emulation;  // NOLINT(google-build-using-namespace)

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
struct CUstream_st {};
struct CUevent_st {
  cudaStream_t stream = nullptr;
  std::uint64_t place = 0;
};

namespace {

std::map<const char*, std::size_t> pinned;

bool is_pinned(const void* start, std::size_t bytes) {
  const char* first = static_cast<const char*>(start);
  auto after = pinned.upper_bound(first);
  if (after == pinned.begin()) return false;
  --after;
  return first + bytes <= after->first + after->second;
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : cudaErrorInvalidDevice; }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {.name = "emulated on the CPU", .totalGlobalMem = kDeviceBytes, .major = 9};
  properties->multiProcessorCount = 2;
  properties->l2CacheSize = 1 << 20;
  return cudaSetDevice(device);
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorMemoryAllocation ? "out of memory" : "invalid argument";
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = free_device_bytes();
  *total = kDeviceBytes;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  *memory = allocate_on_device(bytes);
  return *memory == nullptr ? cudaErrorMemoryAllocation : cudaSuccess;
}

cudaError_t cudaFree(void* memory) {
  run_all_queues();
  release_on_device(memory);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  *memory = std::malloc(bytes);
  if (*memory == nullptr) return cudaErrorMemoryAllocation;
  std::memset(*memory, 0xFF, bytes);
  pinned[static_cast<const char*>(*memory)] = bytes;
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* memory) {
  run_all_queues();
  if (pinned.erase(static_cast<const char*>(memory)) == 0) return cudaErrorInvalidValue;
  std::free(memory);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const bool to_device = kind != cudaMemcpyDeviceToHost;
  const bool from_device = kind != cudaMemcpyHostToDevice;
  if (to_device != (find_on_device(to, bytes) != nullptr) ||
      from_device != (find_on_device(from, bytes) != nullptr)) {
    fault("a copy's pointers or size do not match its direction");
  }
  if (!from_device && !is_pinned(from, bytes)) {
    // CUDA stages pageable memory before it returns, so the caller may reuse it at once.
    const char* first = static_cast<const char*>(from);
    queue_work(stream, [to, staged = std::vector(first, first + bytes)] {
      std::memcpy(to, staged.data(), staged.size());
    });
  } else {
    queue_work(stream, [=] { std::memcpy(to, from, bytes); });
  }
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = new CUstream_st;
  return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  *id = reinterpret_cast<std::uintptr_t>(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  run_queue(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  run_queue(stream);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  *event = {stream, queued_work()};
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  run_queue(event->stream, event->place);
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}
/// Stands in for another library's array: the copy waits on the legacy default stream.
extern "C" [[gnu::visibility("default")]] void* emulated_array(const void* host,
                                                               std::size_t bytes) {
  void* device = allocate_on_device(bytes);
  cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, cudaStreamLegacy);
  return device;
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
