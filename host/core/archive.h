// Variables as bytes, for checkpoints and for messages between processes.
#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

#include "fastlogit/cluster.h"
#include "fastlogit/error.h"

namespace fastlogit {

/// One list of variables serves to write them and to read them back. A class lists its own in
/// `keep(Archive&)`; one without pointers needs none.
class Archive {
 public:
  Archive() = default;
  explicit Archive(std::string_view source) : reading_(true), source_(source) {}

  template <class... T>
  void operator()(T&... values) {
    (one(values), ...);
  }

  [[nodiscard]] bool reading() const { return reading_; }
  [[nodiscard]] std::string written() { return std::move(written_); }

 private:
  template <class T>
  void one(T& value) {
    if constexpr (requires { value.keep(*this); }) {
      value.keep(*this);
    } else if constexpr (requires { value.has_value(); }) {
      const bool present = count(value.has_value() ? 1 : 0) > 0;
      if (reading_) value = present ? T(std::in_place) : T();
      if (present) one(value.value());
    } else if constexpr (requires { value.second; }) {
      (*this)(value.first, value.second);
    } else if constexpr (requires { value.cols(); }) {
      const Index rows = count(value.rows());
      const Index size = count(value.size());
      if (reading_) value.resize(rows, T::ColsAtCompileTime == 1 || rows == 0 ? 1 : size / rows);
      raw(value.data(), value.size());
    } else if constexpr (requires { value.resize(0); }) {
      value.resize(count(std::ssize(value)));
      if constexpr (std::is_arithmetic_v<typename T::value_type>) {
        raw(value.data(), std::ssize(value));
      } else {
        for (auto& element : value) one(element);
      }
    } else {
      raw(&value, 1);
    }
  }

  /// Of things that follow, each of which takes a byte or more.
  Index count(Index own) {
    raw(&own, 1);
    if (reading_) require(own);
    return own;
  }

  template <class T>
  void raw(T* first, Index size) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
    const Index bytes = size * Index{sizeof(T)};
    if (bytes == 0) return;
    if (reading_) {
      require(bytes);
      std::memcpy(first, source_.data(), bytes);
      source_.remove_prefix(bytes);
    } else {
      written_.append(reinterpret_cast<const char*>(first), bytes);
    }
  }

  void require(Index bytes) const {
    if (bytes < 0 || bytes > std::ssize(source_)) throw InputError("the saved state is damaged");
  }

  bool reading_ = false;
  std::string_view source_;
  std::string written_;
};

/// Each process's value, in the order of their ranks.
template <class T>
std::vector<T> gather(const Cluster& cluster, T own) {
  std::vector<T> all;
  if (cluster.alone()) {
    all.push_back(std::move(own));
    return all;
  }
  Archive out;
  out(own);
  for (const std::string& bytes : cluster.gather(out.written())) {
    Archive in(bytes);
    in(all.emplace_back());
  }
  return all;
}

/// All the processes' lists, end to end.
template <class T>
std::vector<T> gather_lists(const Cluster& cluster, std::vector<T> own) {
  std::vector<std::vector<T>> lists = gather(cluster, std::move(own));
  for (std::size_t rank = 1; rank < lists.size(); ++rank)
    lists[0].insert(lists[0].end(), lists[rank].begin(), lists[rank].end());
  return std::move(lists[0]);
}

}  // namespace fastlogit
