#pragma once

#include <algorithm>

#include "core/arithmetic.h"
#include "cpu/kernels.h"

namespace fastlogit::cpu {

/// Cuts rows into tasks by the matrix's shape alone. Each task has its own sums, and these are
/// added in order, so the number of threads cannot change a bit.
class Chunks {
 public:
  /// Each task has `sums` float64 sums.
  explicit Chunks(const MatrixView& x, Index sums = 1) : rows_(x.rows) {
    // Less than this is not worth waking a thread for.
    constexpr Index kSmallestBytes = 128 << 10;
    // A chunk's set-up and sums cost about as much as ten of its rows, so few chunks suit wide
    // data; but up to kFewest are needed to keep a large machine busy.
    constexpr Index kGoodRows = 2048;
    constexpr Index kFewest = 32;
    constexpr Index kMost = 512;
    const Index row_bytes = divide_up(x.elements() + 1, x.rows) * bytes_of(x.precision);
    // Together the sums may take 16 MiB and a thirty-second of the matrix.
    const Index affordable =
        ((16 << 20) + x.rows * row_bytes / 32) / (sums * Index{sizeof(double)});
    const Index wanted =
        std::min(std::clamp(x.rows / kGoodRows, kFewest, kMost), std::max<Index>(affordable, 2));
    // More models make more work of each byte.
    const Index smallest = divide_up(kSmallestBytes, row_bytes * (1 + sums / x.columns / 4));
    size_ = round_up(std::max(divide_up(x.rows, wanted), smallest), 64);
  }

  [[nodiscard]] Index count() const { return divide_up(rows_, size_); }
  RowRange operator[](Index chunk) const {
    return {chunk * size_, std::min(size_, rows_ - chunk * size_)};
  }

 private:
  Index rows_;
  Index size_;
};

}  // namespace fastlogit::cpu
