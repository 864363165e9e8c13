#pragma once

#include <string>

#include "fastlogit/matrix.h"

namespace fastlogit::gpu {

/// Throws MachineError, with the reason, if there is no usable GPU.
int count_devices();

/// On the calling thread's GPU.
Index free_bytes();

struct Gpu {
  /// Throws MachineError if there is no GPU of that number.
  static const Gpu& get(int index);

  /// Makes this the calling thread's GPU.
  void select() const;
  /// Throws MachineError, with the bytes needed, unless that many are free. Call `select` first.
  void require_memory(Index bytes) const;

  int index;
  std::string name;
  int compute_capability;  ///< 90 for sm_90.
  int multiprocessors;
  Index l2_bytes;
  Index memory_bytes;
};

}  // namespace fastlogit::gpu
