#pragma once

#include <sys/mman.h>

#include <cstring>
#include <memory>
#include <vector>

#include "core/arithmetic.h"
#include "core/backend.h"

namespace fastlogit {

/// A copy of a problem whose arrays each touch an unreadable page, so that reading past them
/// faults.
class GuardedProblem {
 public:
  GuardedProblem(const Problem& original, bool guard_the_end)
      : guard_the_end_(guard_the_end), problem_(original) {
    const MatrixView& x = original.x;
    const Index element = bytes_of(x.precision);
    problem_.x.data = copy(
        x.data, (x.is_sparse() ? x.elements() : x.offset(x.rows - 1, x.columns - 1) + 1) * element);
    problem_.x.indices = static_cast<const std::int32_t*>(copy(x.indices, x.elements() * 4));
    problem_.x.row_starts = static_cast<const Index*>(copy(x.row_starts, (x.rows + 1) * 8));
    problem_.folds = copy(original.folds, x.rows * element);
    problem_.labels = copy(original.labels, x.rows * element);
    problem_.row_weights = copy(original.row_weights, x.rows * element);
  }

  [[nodiscard]] const Problem& problem() const { return problem_; }

 private:
  const void* copy(const void* from, Index bytes) {
    if (from == nullptr) return nullptr;
    constexpr Index kPage = 64 << 10;
    const Index span = round_up(bytes, kPage);
    void* mapping = mmap(nullptr, span + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mappings_.emplace_back(mapping, [span](void* start) { munmap(start, span + 2 * kPage); });
    char* open = static_cast<char*>(mapping) + kPage;
    mprotect(open, span, PROT_READ | PROT_WRITE);
    return std::memcpy(guard_the_end_ ? open + span - bytes : open, from, bytes);
  }

  bool guard_the_end_;
  Problem problem_;
  std::vector<std::shared_ptr<void>> mappings_;
};

}  // namespace fastlogit
