// What the machine, and any container or batch job, allow this process.
#pragma once

#include <filesystem>
#include <limits>

#include "fastlogit/matrix.h"

namespace fastlogit {

inline constexpr Index kUnlimited = std::numeric_limits<Index>::max() / 4;

/// The tightest limits of the process's control groups and of their parents, in version 1 or 2.
struct Quotas {
  explicit Quotas(const std::filesystem::path& root = "/");

  Index processors = kUnlimited;  ///< Rounded up.
  Index memory = kUnlimited;
};

/// Read once.
const Quotas& quotas();

/// The least of the machine's memory, the quota and `ulimit -d`. The load does not change it.
Index total_memory();

/// What this process can still take of that.
Index available_memory();

/// Its pages of mapped files that are in memory, in bytes.
Index resident_file_bytes();

}  // namespace fastlogit
