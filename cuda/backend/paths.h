// The ways to form a pass's sums on the device.
#pragma once

#include <memory>

#include "backend/resident.h"
#include "backend/workspace.h"

namespace fastlogit::gpu {

template <class T>
class Path {
 public:
  virtual ~Path() = default;

  /// Device memory that a pass of one model will take, beyond the data.
  [[nodiscard]] virtual Index scratch_bytes() const = 0;

  [[nodiscard]] virtual bool serves(Index models, const PassRule& rule) const = 0;

  /// Queues a pass. `sums`, on the device, is laid out as PassSums::values.
  virtual void queue(const DeviceRows<T>& data, const DeviceModels<T>& models, const PassRule& rule,
                     double* sums) = 0;
};

/// Takes no device memory until its first pass. Throws InputError if the path that the options name
/// cannot serve this width.
template <class T>
std::unique_ptr<Path<T>> choose_path(const DataShape& shape, Workspace& work);

/// Queues a pass on `path`. What that does not serve takes two cuBLAS matrix products a tile, with
/// a kernel between them.
template <class T>
void queue_pass(Path<T>& path, const DeviceRows<T>& data, const DeviceModels<T>& models,
                const PassRule& rule, Workspace& work, double* sums);

}  // namespace fastlogit::gpu
