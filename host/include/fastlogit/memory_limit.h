#pragma once

#include <memory>

#include "fastlogit/matrix.h"

#pragma GCC visibility push(default)
namespace fastlogit {

/// While one exists, the library keeps the data that this process has in memory, and on a GPU,
/// within `bytes`. The rest goes to temporary files, and is streamed. One may exist at a time.
/// Without one, the machine's memory and the container's are the limits.
class MemoryLimit {
 public:
  explicit MemoryLimit(Index bytes);
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;
  ~MemoryLimit();

 private:
  std::shared_ptr<void> trimmer_;
};

}  // namespace fastlogit
#pragma GCC visibility pop
