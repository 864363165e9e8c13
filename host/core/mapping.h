// Files in memory. Their pages can be let go at any time, and come back when they are touched.
#pragma once

#include <string>

#include "core/descriptor.h"
#include "fastlogit/matrix.h"

namespace fastlogit {

class Mapping {
 public:
  /// Of a file that is only read. Throws MachineError.
  Mapping(int file, Index bytes, const std::string& name);

  /// Of a file with no name, in TMPDIR or else /var/tmp. It is gone when the process is.
  explicit Mapping(Index bytes);

  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  [[nodiscard]] char* start() const { return start_; }

  /// Of a temporary file. It may move. Throws MachineError if the disk is full.
  void grow(Index bytes);

 private:
  void map(int file, Index bytes, int protection);

  std::string name_;
  Descriptor temporary_{-1};
  char* start_ = nullptr;
  Index bytes_ = 0;
};

bool is_mapped(const void* address);

/// These do nothing to memory that is not a Mapping's. The first waits for the storage. The second
/// also puts the pages first in line for the kernel to reuse.
void fetch_pages(const void* start, Index bytes);
void release_pages(const void* start, Index bytes);

/// Takes all Mappings' pages out of this process. They stay in the kernel's cache while it has
/// room.
void release_all_pages();

}  // namespace fastlogit
