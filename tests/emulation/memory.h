// Device memory. It starts as NaN, ends at a guard page, and is mapped only while the device runs.
#pragma once

#include <cstddef>
#include <vector>

#include "emulation/races.h"

namespace fastlogit::emulation {

inline constexpr std::size_t kDeviceBytes = std::size_t{1} << 30;

struct Allocation {
  char* start = nullptr;
  std::size_t bytes = 0;
  std::vector<History> history;  ///< One for each four bytes, once the race checker needs it.
};

/// Null if the device is full.
void* allocate_on_device(std::size_t bytes);
void release_on_device(void* start);
std::size_t free_device_bytes();

/// The allocation that holds all of these bytes, or null.
Allocation* find_on_device(const void* start, std::size_t bytes);

/// Device memory can be touched while one of these exists.
class DeviceAccess {
 public:
  DeviceAccess();
  DeviceAccess(const DeviceAccess& /*other*/) : DeviceAccess() {}
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess();
};

}  // namespace fastlogit::emulation
