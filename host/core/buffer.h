#pragma once

#include <cstdlib>
#include <memory>
#include <span>

#include "fastlogit/matrix.h"

namespace fastlogit {

inline constexpr Index kCacheLine = 64;
inline constexpr Index kHugePage = Index{2} << 20;

/// Uninitialised memory on a cache line, and on huge pages when large. Release it with std::free.
void* allocate_aligned(Index bytes);

/// An uninitialised array: pages are first touched by whoever fills them.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size)
      : data_(static_cast<T*>(allocate_aligned(size * Index{sizeof(T)}))), size_(size) {}

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] std::span<T> span() const { return {data(), static_cast<std::size_t>(size_)}; }
  T& operator[](Index index) const { return data()[index]; }

  /// Makes room for `size` elements. The contents are lost if it has to grow.
  void ensure(Index size) {
    if (size > size_) *this = Buffer(size);
  }

 private:
  struct Free {
    void operator()(T* data) const { std::free(data); }
  };
  std::unique_ptr<T, Free> data_;
  Index size_ = 0;
};

}  // namespace fastlogit
