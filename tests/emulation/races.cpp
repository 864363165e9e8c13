#include "emulation/races.h"

#include <array>
#include <atomic>
#include <vector>

#include "emulation/fault.h"
#include "emulation/memory.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
// The linker's bounds of this binary, which holds threadIdx and the kernels' constants.
extern "C" const char __ehdr_start[] __attribute__((visibility("hidden")));
extern "C" const char _end[] __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace fastlogit::emulation::races {
namespace {

constexpr std::uint64_t kSeveralThreads = 0xFFFF;
constexpr std::size_t kMostSharedBytes = 48 << 10;

std::uint64_t now = 0;
std::uint64_t launch_time = 0;
std::uint64_t block_time = 0;
std::span<const char> private_memory;
std::span<const char> shared_memory;
std::array<History, kMostSharedBytes / 4> shared_history;

bool inside(const char* address, const char* start, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start) <
         bytes;
}

void record(History& history, bool write, bool shared) {
  const auto me = static_cast<std::uint64_t>(running_thread);
  const auto unordered = [&](Touch touch) { return touch.time == now && touch.thread != me; };
  const auto other_block = [&](Touch touch) {
    return !shared && touch.time >= launch_time && touch.time < block_time;
  };
  if (shared && !write && history.write.time < block_time) fault("read of unwritten shared memory");
  if (unordered(history.write) || (write && unordered(history.read))) {
    fault("race between threads of a block");
  }
  if (other_block(history.write) || (write && other_block(history.read))) {
    fault("race between blocks");
  }
  if (write) {
    history.write = {now, me};
  } else if (!other_block(history.read)) {
    history.read = {now, unordered(history.read) ? kSeveralThreads : me};
  }
}

void touch(const void* pointer, std::size_t bytes, bool write) {
  const char* address = static_cast<const char*>(pointer);
  if (running_thread == kHost || inside(address, private_memory.data(), private_memory.size())) {
    return;
  }
  const bool shared = inside(address, shared_memory.data(), kMostSharedBytes);
  History* history = nullptr;
  if (shared) {
    const std::size_t offset = address - shared_memory.data();
    if (offset + bytes > shared_memory.size()) fault("access past the launch's shared memory");
    history = &shared_history[offset / 4];
  } else if (inside(address, __ehdr_start, _end - __ehdr_start)) {
    return;
  } else {
    Allocation* allocation = find_on_device(address, bytes);
    if (allocation == nullptr) fault("access outside device memory");
    allocation->history.resize((allocation->bytes + 3) / 4);
    history = &allocation->history[(address - allocation->start) / 4];
  }
  for (std::size_t word = 0; 4 * word < bytes; ++word) record(history[word], write, shared);
}

}  // namespace

void start_launch(std::span<const char> stacks, std::span<const char> shared) {
  private_memory = stacks;
  shared_memory = shared;
  launch_time = ++now;
}
void start_block() { block_time = ++now; }
void pass_barrier() { ++now; }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define FASTLOGIT_HOOKS(bytes)                                             \
  void __tsan_read##bytes(void* address) { touch(address, bytes, false); } \
  void __tsan_write##bytes(void* address) { touch(address, bytes, true); }

extern "C" {
FASTLOGIT_HOOKS(1)
FASTLOGIT_HOOKS(2)
FASTLOGIT_HOOKS(4)
FASTLOGIT_HOOKS(8)
FASTLOGIT_HOOKS(16)
void __tsan_read_range(void* address, std::size_t bytes) { touch(address, bytes, false); }
void __tsan_write_range(void* address, std::size_t bytes) { touch(address, bytes, true); }
void __tsan_vptr_update(void** /*address*/, void* /*value*/) {}
void __tsan_init() {}
// Host code in a .cu file may count references.
int __tsan_atomic32_fetch_add(int* counter, int value, int /*order*/) {
  return std::atomic_ref(*counter).fetch_add(value);
}
int __tsan_atomic32_fetch_sub(int* counter, int value, int /*order*/) {
  return std::atomic_ref(*counter).fetch_sub(value);
}
std::int64_t __tsan_atomic64_load(std::int64_t* counter, int /*order*/) {
  return std::atomic_ref(*counter).load();
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace fastlogit::emulation::races
