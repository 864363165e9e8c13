#include "core/budget.h"

#include <atomic>
#include <thread>

#include "core/buffer.h"
#include "core/mapping.h"
#include "core/quotas.h"
#include "fastlogit/error.h"
#include "fastlogit/memory_limit.h"

namespace fastlogit {
namespace {

// Memory is the process's, so these are too.
std::atomic<Index> chosen_limit = kUnlimited;
std::atomic<Index> held_bytes = 0;

/// A container's limit has the kernel take pages of files back. Under a MemoryLimit this does, for
/// any loop over mapped rows alike.
void trim_until(const std::stop_token& stop, Index limit) {
  for (Index least = resident_file_bytes(); !stop.stop_requested();) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
    const Index allowed = std::max(limit / 8 * 5 - held_bytes, Index{8} << 20);
    if (resident_file_bytes() - least <= allowed) continue;
    release_all_pages();
    least = std::min(resident_file_bytes(), least + allowed / 64);  // Libraries may have loaded.
  }
}

}  // namespace

MemoryLimit::MemoryLimit(Index bytes) {
  if (bytes < 1 || bytes >= kUnlimited) throw InputError("--memory-limit: must be above 0");
  if (memory_limit()) throw InputError("there is already a memory limit");
  trimmer_ = std::make_shared<std::jthread>(trim_until, bytes);
  chosen_limit = bytes;
}

MemoryLimit::~MemoryLimit() { chosen_limit = kUnlimited; }

std::optional<Index> memory_limit() {
  return chosen_limit == kUnlimited ? std::nullopt : std::optional(chosen_limit.load());
}

Index data_budget() {
  // A small container needs most of its room for the program itself.
  const Index total = total_memory();
  return std::min(chosen_limit / 2, std::max(total / 4 * 3 - (64 << 20), total / 4));
}

Index spare_data_budget() { return std::max<Index>(data_budget() - held_bytes, 0); }

bool BudgetShare::grow_to(Index bytes) {
  constexpr Index kTrifle = 256 << 10;  // Not worth a file.
  const Index more = bytes - bytes_;
  if (bytes > kTrifle &&
      (more > spare_data_budget() || (more > 2 * kHugePage && more > available_memory() / 8 * 7))) {
    return false;
  }
  held_bytes += more;
  bytes_ = bytes;
  return true;
}

void BudgetShare::give_back() { grow_to(0); }

std::shared_ptr<void> allocate_data(Index bytes) {
  const auto held = std::make_shared<std::pair<BudgetShare, Buffer<char>>>();
  if (held->first.grow_to(bytes)) {
    held->second = Buffer<char>(bytes);
    return {held, held->second.data()};
  }
  const auto file = std::make_shared<Mapping>(bytes);
  return {file, file->start()};
}

}  // namespace fastlogit
