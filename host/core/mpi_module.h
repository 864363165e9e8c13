// What the MPI module offers the host. Nothing here needs an MPI header.
#pragma once

#include "fastlogit/cluster.h"

namespace fastlogit {

struct MpiModule {
  /// Starts MPI, which ends with the transport.
  std::shared_ptr<Transport> (*start)();
};

}  // namespace fastlogit
