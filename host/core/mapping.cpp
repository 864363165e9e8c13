#include "core/mapping.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstring>
#include <map>
#include <mutex>

#include "core/buffer.h"
#include "core/text.h"
#include "fastlogit/error.h"

namespace fastlogit {
namespace {

/// Advice that would wipe other memory is given only while this lock shows the range to be a
/// file's.
struct Mapped {
  [[nodiscard]] bool holds(const void* start, Index size) const {
    const auto* first = static_cast<const char*>(start);
    auto after = bytes.upper_bound(first);
    if (after == bytes.begin()) return false;
    --after;
    return first + size <= after->first + after->second;
  }

  std::mutex lock;
  std::map<const char*, Index> bytes;
};

Mapped& mapped() {
  static Mapped& all = *new Mapped;  // It outlives any static data set.
  return all;
}

int advise(const void* start, Index bytes, int advice) {
  const auto before = static_cast<Index>(reinterpret_cast<std::uintptr_t>(start) % getpagesize());
  return madvise(const_cast<char*>(static_cast<const char*>(start)) - before, bytes + before,
                 advice);
}

}  // namespace

Mapping::Mapping(int file, Index bytes, const std::string& name) : name_(name) {
  map(file, bytes, PROT_READ);
}

Mapping::Mapping(Index bytes) {
  // /tmp is often held in memory.
  const char* chosen = secure_getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
  name_ = "the data exceeds memory, and cannot go to " + printable(folder) + " (TMPDIR moves that)";
  std::string path = folder + "/fastlogit-XXXXXX";
  temporary_.reset(mkostemp(path.data(), O_CLOEXEC));
  if (temporary_.get() < 0) throw MachineError(name_ + ": " + std::strerror(errno));
  unlink(path.c_str());
  grow(bytes);
}

Mapping::~Mapping() {
  const std::lock_guard lock(mapped().lock);
  mapped().bytes.erase(start_);
  munmap(start_, bytes_);
}

void Mapping::grow(Index bytes) {
  // Space that is taken now cannot run out later, when that would be a SIGBUS.
  if (const int error = posix_fallocate(temporary_.get(), bytes_, bytes - bytes_); error != 0)
    throw MachineError(name_ + ": " + std::strerror(error));
  map(temporary_.get(), bytes, PROT_READ | PROT_WRITE);
}

void Mapping::map(int file, Index bytes, int protection) {
  const std::lock_guard lock(mapped().lock);
  void* start = start_ == nullptr ? mmap(nullptr, bytes, protection, MAP_SHARED, file, 0)
                                  : mremap(start_, bytes_, bytes, MREMAP_MAYMOVE);
  if (start == MAP_FAILED) throw MachineError(name_ + ": " + std::strerror(errno));
  mapped().bytes.erase(start_);
  start_ = static_cast<char*>(start);
  mapped().bytes[start_] = bytes_ = bytes;
  // The kernel then reads 2 MiB at a time, in a fifth of the processor time.
  if (bytes >= 8 * kHugePage) madvise(start, bytes, MADV_HUGEPAGE);
}

bool is_mapped(const void* address) {
  const std::lock_guard lock(mapped().lock);
  return mapped().holds(address, 1);
}

void fetch_pages(const void* start, Index bytes) {
  if (!is_mapped(start)) return;
  // Before Linux 5.14, pages can be asked for but not waited for.
  if (advise(start, bytes, MADV_POPULATE_READ) != 0) advise(start, bytes, MADV_WILLNEED);
}

void release_pages(const void* start, Index bytes) {
  const std::lock_guard lock(mapped().lock);
  if (!mapped().holds(start, bytes)) return;
  advise(start, bytes, MADV_COLD);
  advise(start, bytes, MADV_DONTNEED);
}

void release_all_pages() {
  const std::lock_guard lock(mapped().lock);
  for (const auto& [start, bytes] : mapped().bytes) advise(start, bytes, MADV_DONTNEED);
}

}  // namespace fastlogit
