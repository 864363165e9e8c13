#include "core/growing_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "core/arithmetic.h"
#include "core/buffer.h"
#include "fastlogit/error.h"

namespace fastlogit {

GrowingMemory::~GrowingMemory() {
  if (start_ != nullptr && !file_) munmap(start_, capacity_);
}

void GrowingMemory::resize(Index bytes) {
  if (bytes < size_) discard(bytes, size_ - bytes);
  if (bytes > capacity_ || start_ == nullptr) {
    const bool large = bytes >= kHugePage;
    const Index capacity = round_up(bytes + bytes / 4 + 1, large ? 2 * kHugePage : 1 << 16);
    if (!file_ && share_.grow_to(capacity)) {
      grow_in_memory(capacity);
    } else {
      grow_in_file(capacity);
    }
    capacity_ = capacity;
  }
  size_ = bytes;
}

void GrowingMemory::grow_in_memory(Index capacity) {
  void* moved = start_ == nullptr ? mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                  : mremap(start_, capacity_, capacity, MREMAP_MAYMOVE);
  if (moved == MAP_FAILED) {
    throw MachineError("out of memory: cannot allocate " + std::to_string(capacity) + " bytes");
  }
  if (capacity > kHugePage) madvise(moved, capacity, MADV_HUGEPAGE);
  start_ = static_cast<char*>(moved);
}

void GrowingMemory::grow_in_file(Index capacity) {
  if (file_) {
    file_->grow(capacity);
  } else {
    auto file = std::make_unique<Mapping>(capacity);
    for (Index at = 0; at < size_; at += kHugePage) {
      std::memcpy(file->start() + at, start_ + at, std::min(kHugePage, size_ - at));
      discard(at, std::min(kHugePage, size_ - at));
    }
    if (start_ != nullptr) munmap(start_, capacity_);
    share_.give_back();
    file_ = std::move(file);
  }
  start_ = file_->start();
}

void GrowingMemory::discard(Index first_byte, Index bytes) const {
  const Index page = sysconf(_SC_PAGESIZE);
  const Index first = round_up(first_byte, page);
  const Index end = (first_byte + bytes) / page * page;
  if (first < end) madvise(start_ + first, end - first, MADV_DONTNEED);
}

}  // namespace fastlogit
