#pragma once

#include "core/budget.h"
#include "core/mapping.h"
#include "fastlogit/matrix.h"

namespace fastlogit {

/// An array whose final size is not known. It grows by moving pages, not bytes, so it never takes
/// more memory than it holds. Past the budget it moves to a temporary file.
class GrowingMemory {
 public:
  GrowingMemory() = default;
  GrowingMemory(const GrowingMemory&) = delete;
  GrowingMemory& operator=(const GrowingMemory&) = delete;
  ~GrowingMemory();

  template <class T>
  [[nodiscard]] T* data() const {
    return reinterpret_cast<T*>(start_);
  }

  /// Adds `count` elements and returns the first. Earlier pointers may no longer hold.
  template <class T>
  T* extend(Index count) {
    const Index before = size_;
    resize(size_ + count * Index{sizeof(T)});
    return reinterpret_cast<T*>(start_ + before);
  }

  void resize(Index bytes);

  /// Gives back the whole pages in a range whose contents are no longer needed.
  void discard(Index first_byte, Index bytes) const;

 private:
  void grow_in_memory(Index capacity);
  void grow_in_file(Index capacity);

  BudgetShare share_;
  std::unique_ptr<Mapping> file_;
  char* start_ = nullptr;
  Index size_ = 0;
  Index capacity_ = 0;
};

}  // namespace fastlogit
