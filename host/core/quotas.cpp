#include "core/quotas.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "core/arithmetic.h"

namespace fastlogit {
namespace {

/// A file's first two numbers. No limit is spelt "max", or -1, and gives 0.
std::pair<Index, Index> numbers_in(const std::filesystem::path& path) {
  std::pair<Index, Index> numbers;
  std::ifstream(path) >> numbers.first >> numbers.second;
  return numbers;
}

/// From /proc/self/statm, in bytes.
struct Usage {
  Usage() {
    Index unused = 0;
    std::ifstream("/proc/self/statm") >> unused >> resident >> of_files >> unused >> unused >> data;
    for (Index* pages : {&resident, &of_files, &data}) *pages *= sysconf(_SC_PAGESIZE);
  }

  Index resident = 0;
  Index of_files = 0;
  Index data = 0;
};

Index data_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  return static_cast<Index>(std::min<rlim_t>(limit.rlim_cur, kUnlimited));
}

}  // namespace

Quotas::Quotas(const std::filesystem::path& root) {
  const auto limit_memory = [&](const std::filesystem::path& file) {
    if (const Index bytes = numbers_in(file).first; bytes > 0) memory = std::min(memory, bytes);
  };
  const auto limit_processors = [&](Index time, Index period) {
    if (time > 0 && period > 0) processors = std::min(processors, divide_up(time, period));
  };

  // A line is "number:controllers:group", and in version 2 it names no controller. A container may
  // show its own group as the top one, which is the last that is tried.
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::size_t first = line.find(':') + 1;
    const std::size_t second = line.find(':', first);
    if (second == line.npos) continue;
    const std::string controllers = line.substr(first, second - first);
    for (std::filesystem::path group = line.substr(second + 1);; group = group.parent_path()) {
      const auto folder = root / "sys/fs/cgroup" / controllers / group.relative_path();
      if (controllers.empty()) {
        limit_memory(folder / "memory.max");
        limit_memory(folder / "memory.high");
        const auto [time, period] = numbers_in(folder / "cpu.max");
        limit_processors(time, period);
      } else if (controllers == "memory") {
        limit_memory(folder / "memory.limit_in_bytes");
      } else if (controllers == "cpu" || controllers.starts_with("cpu,")) {
        limit_processors(numbers_in(folder / "cpu.cfs_quota_us").first,
                         numbers_in(folder / "cpu.cfs_period_us").first);
      }
      if (!group.has_relative_path()) break;
    }
  }
}

const Quotas& quotas() {
  static const Quotas found;
  return found;
}

Index total_memory() {
  static const Index machine = Index{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  static const Index least = std::min({machine, quotas().memory, data_limit()});
  return least;
}

Index available_memory() {
  std::ifstream info("/proc/meminfo");
  for (std::string word; info >> word && word != "MemAvailable:";) continue;
  Index kibibytes = kUnlimited / 1024;
  info >> kibibytes;
  // Pages of files give way when memory is short.
  const Usage used;
  return std::min({kibibytes * 1024, quotas().memory - (used.resident - used.of_files),
                   data_limit() - used.data});
}

Index resident_file_bytes() { return Usage().of_files; }

}  // namespace fastlogit
