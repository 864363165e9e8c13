// Finds devices and opens a Backend on one.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/backend.h"
#include "engine/device_choice.h"
#include "fastlogit/dataset.h"
#include "fastlogit/devices.h"

namespace fastlogit {

struct OpenBackend {
  std::unique_ptr<Backend> backend;
  DeviceInfo device;
  std::string reason;  ///< Why `auto` chose the device.
  double upload_seconds = 0;
  bool streamed = false;
};

/// Throws MachineError if the device that `machine` names is absent: there is no falling back.
OpenBackend open_backend(const Problem& problem, const MachineOptions& machine,
                         const Job& job = {});

/// A process with no rows opens no device, so all describe that of the first which has some.
void adopt_first_device(OpenBackend& opened, const Cluster& cluster);

/// Whether the matrix is where the device that `machine` names can read it.
bool can_use(const MatrixView& x, const MachineOptions& machine);

/// With a copy of a matrix that is on a GPU.
Dataset on_host(Dataset data);

/// A device with one of its paths.
struct Target {
  std::string name;
  MachineOptions machine;
  bool emulated = false;
};

/// The available ones among `devices`, with both paths of each GPU.
std::vector<Target> targets_of(const std::vector<DeviceInfo>& devices);

}  // namespace fastlogit
