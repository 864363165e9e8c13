#include "core/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <string>

#include "core/arithmetic.h"
#include "fastlogit/error.h"

namespace fastlogit {

void* allocate_aligned(Index bytes) {
  const Index alignment = bytes >= 2 * kHugePage ? kHugePage : kCacheLine;
  const Index padded = round_up(std::max<Index>(bytes, 1), alignment);
  void* memory = std::aligned_alloc(alignment, padded);
  if (memory == nullptr) {
    throw MachineError("out of memory: cannot allocate " + std::to_string(bytes) + " bytes");
  }
  // Only advice: without huge pages a pass is slower, not wrong.
  if (alignment == kHugePage) madvise(memory, padded, MADV_HUGEPAGE);
  return memory;
}

}  // namespace fastlogit
