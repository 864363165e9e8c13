#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace fastlogit {

enum class DeviceKind { automatic, cpu, cuda, reference };

/// How the GPU forms the gradient. `automatic` picks by the width of the data.
enum class CudaPath { automatic, single_pass, cublas };

struct Device {
  DeviceKind kind = DeviceKind::automatic;
  int index = 0;  ///< Which GPU, for `cuda`.

  /// Reads "auto", "cpu", "reference", "cuda" or "cuda:N". Throws InputError on anything else.
  static Device parse(std::string_view text);
  [[nodiscard]] std::string name() const;
};

struct MachineOptions {
  Device device;
  CudaPath cuda_path = CudaPath::automatic;
  std::optional<int> threads;  ///< Default: every processor that this process may use.
};

struct DeviceInfo {
  Device device;
  bool available = false;
  bool emulated = false;    ///< The test-only CPU emulation of CUDA. It never yields a timing.
  std::string description;  ///< The hardware, or why it is not available.
};

/// The reference, the CPU, and each GPU. Without a usable GPU, one `cuda` entry says why.
std::vector<DeviceInfo> list_devices();

}  // namespace fastlogit
#pragma GCC visibility pop
