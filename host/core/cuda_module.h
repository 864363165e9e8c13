// What the CUDA module offers the host. Nothing here needs a CUDA header.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/backend.h"
#include "core/synthetic_row.h"
#include "fastlogit/devices.h"

namespace fastlogit {

/// Overrides of the tuning table, for tests and for benchmarks that compare its candidates.
struct CudaTuning {
  std::optional<int> vectors_per_lane;
  std::optional<Index> rows_per_team;
  std::optional<Index> tile_rows;
  std::optional<Index> staging_bytes;
  std::optional<Index> chunk_rows;
};

struct CudaOptions {
  int index = 0;
  CudaPath path = CudaPath::automatic;
  int threads = 1;  ///< Host threads that fill the staging buffers.
  CudaTuning tuning = {};
};

/// In bytes a second.
struct CudaCeilings {
  double copy = 0;    ///< Within the device, counting bytes read and written.
  double upload = 0;  ///< From pinned host memory.
};

class CudaModule {
 public:
  virtual ~CudaModule() = default;

  /// Each GPU. Throws MachineError, with the reason, if there is none.
  virtual std::vector<DeviceInfo> devices() = 0;

  /// Uploads the problem. A dense one is not needed afterwards, unless its matrix is already on the
  /// GPU. Throws NonFiniteValue.
  virtual std::unique_ptr<Backend> open(const Problem& problem, const CudaOptions& options) = 0;

  /// Makes the rows on the device, with no copy on the host.
  virtual std::unique_ptr<Backend> generate(const SyntheticRows& rows,
                                            const CudaOptions& options) = 0;

  /// What `open` would take on the device, and what is free there.
  virtual Index bytes_needed(const Problem& problem) = 0;
  virtual Index free_bytes(int index) = 0;

  /// Copies a matrix that is on a GPU to `host`, row by row.
  virtual void download(const MatrixView& x, void* host) = 0;

  virtual CudaCeilings measure_ceilings(int index) = 0;
};

}  // namespace fastlogit
