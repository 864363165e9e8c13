#include "emulation/memory.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <cstring>
#include <map>

#include "core/arithmetic.h"
#include "emulation/fault.h"

namespace fastlogit::emulation {
namespace {

constexpr Index kPage = 4096;

std::map<const char*, Allocation> allocations;
std::size_t used_bytes = 0;
int accesses = 0;

/// The whole pages under an allocation. A guard page lies on either side of them.
struct Pages {
  explicit Pages(const Allocation& of)
      : bytes(round_up(static_cast<Index>(of.bytes), kPage)),
        start(of.start + round_up(static_cast<Index>(of.bytes), 16) - bytes) {}
  Index bytes;
  char* start;
};

void protect_all(int protection) {
  for (const auto& [start, allocation] : allocations) {
    const Pages pages(allocation);
    mprotect(pages.start, pages.bytes, protection);
  }
}

}  // namespace

void* allocate_on_device(std::size_t bytes) {
  if (bytes > free_device_bytes()) return nullptr;
  const Index span = round_up(static_cast<Index>(bytes), kPage);
  void* mapping = mmap(nullptr, span + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  char* pages = static_cast<char*>(mapping) + kPage;
  char* start = pages + span - round_up(static_cast<Index>(bytes), 16);
  allocations[start] = {start, bytes};
  used_bytes += bytes;
  const DeviceAccess access;
  std::memset(pages, 0xFF, span);
  ASAN_POISON_MEMORY_REGION(pages, span);
  ASAN_UNPOISON_MEMORY_REGION(start, bytes);
  return start;
}

void release_on_device(void* start) {
  const auto found = allocations.find(static_cast<const char*>(start));
  if (found == allocations.end()) fault("freed memory that the device did not allocate");
  const Pages pages(found->second);
  ASAN_UNPOISON_MEMORY_REGION(pages.start, pages.bytes);
  munmap(pages.start - kPage, pages.bytes + 2 * kPage);
  used_bytes -= found->second.bytes;
  allocations.erase(found);
}

std::size_t free_device_bytes() { return kDeviceBytes - used_bytes; }

Allocation* find_on_device(const void* start, std::size_t bytes) {
  const char* first = static_cast<const char*>(start);
  auto after = allocations.upper_bound(first);
  if (after == allocations.begin()) return nullptr;
  Allocation& allocation = (--after)->second;
  return first + bytes <= allocation.start + allocation.bytes ? &allocation : nullptr;
}

DeviceAccess::DeviceAccess() {
  if (accesses++ == 0) protect_all(PROT_READ | PROT_WRITE);
}

DeviceAccess::~DeviceAccess() {
  if (--accesses == 0) protect_all(PROT_NONE);
}

}  // namespace fastlogit::emulation
