#include "runtime/device.h"

#include <vector>

#include "runtime/check.h"

namespace fastlogit::gpu {

int count_devices() {
  int count = 0;  // Left unwritten on failure.
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    // CUDA's own text speaks of an old driver even when there is none.
    int version = 0;
    check(cudaDriverGetVersion(&version), "read the driver's version");
    if (version == 0) throw MachineError("no NVIDIA driver is installed");
  }
  check(status, "find a GPU");
  return count;
}

const Gpu& Gpu::get(int index) {
  // Reading a GPU's properties takes longer than a small fit.
  static const std::vector<Gpu> gpus = [] {
    std::vector<Gpu> all;
    for (int device = 0, count = count_devices(); device < count; ++device) {
      cudaDeviceProp properties{};
      check(cudaGetDeviceProperties(&properties, device), "describe the GPU");
      all.push_back({device, properties.name, 10 * properties.major + properties.minor,
                     properties.multiProcessorCount, properties.l2CacheSize,
                     static_cast<Index>(properties.totalGlobalMem)});
    }
    return all;
  }();
  if (index >= std::ssize(gpus)) {
    throw MachineError("there is no cuda:" + std::to_string(index) + "; this machine has " +
                       std::to_string(gpus.size()) + (gpus.size() == 1 ? " GPU" : " GPUs") +
                       ", numbered from 0");
  }
  return gpus[index];
}

void Gpu::select() const { check(cudaSetDevice(index), "select the GPU"); }

Index free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measure free memory");
  return static_cast<Index>(free);
}

void Gpu::require_memory(Index bytes) const {
  const Index free = free_bytes();
  if (bytes <= free) return;
  throw MachineError("this problem needs " + std::to_string(bytes) +
                     " bytes on cuda:" + std::to_string(index) + " (" + name + "), and " +
                     std::to_string(free) + " are free");
}

}  // namespace fastlogit::gpu
