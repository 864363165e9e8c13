// Access to one row at a time, whatever the layout.
#if defined(FASTLOGIT_CPU_ROW_READER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FASTLOGIT_CPU_ROW_READER_INL_H
#undef FASTLOGIT_CPU_ROW_READER_INL_H
#else
#define FASTLOGIT_CPU_ROW_READER_INL_H
#endif

#include <hwy/cache_control.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/backend.h"
#include "core/buffer.h"
#include "cpu/transpose-inl.h"
#include "cpu/widen-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

using Doubles = hn::ScalableTag<double>;

/// Gives each row as an array, whatever the layout.
template <class T>
class RowReader {
 public:
  /// `in_order` says that most of the rows will be asked for, in rising order.
  explicit RowReader(const MatrixView& x, bool in_order = false)
      : x_(x),
        data_(static_cast<const T*>(x.data)),
        in_blocks_(in_order && x.layout == Layout::column_major),
        copy_(row_major() ? 0 : x.columns * (in_blocks_ ? kBlockRows : 1)) {}

  const T* operator[](Index row) {
    if (row_major()) return data_ + row * x_.stride;
    if (in_blocks_) {
      if (const Index first = row - row % kBlockRows; std::exchange(block_, first) != first)
        transpose(x_.slice(first, std::min(kBlockRows, x_.rows - first)), copy_.data(), x_.columns,
                  true);
      return &copy_[row % kBlockRows * x_.columns];
    }
    if (x_.is_sparse()) {
      std::fill(copy_.begin(), copy_.end(), T{0});
      for (Index at = x_.row_starts[row]; at < x_.row_starts[row + 1]; ++at)
        copy_[x_.indices[at]] = data_[at];
      return copy_.data();
    }
    for (Index j = 0; j < x_.columns; ++j) copy_[j] = data_[j * x_.stride + row];
    return copy_.data();
  }

  /// For dense rows. The start of a row is enough: the hardware follows on from there.
  void prefetch(Index row) const {
    if (in_blocks_) return;
    constexpr Index kMostColumns = 8 * kCacheLine / sizeof(T);
    const Index step = row_major() ? kCacheLine / sizeof(T) : 1;
    const Index columns = std::min(x_.columns, kMostColumns);
    for (Index j = 0; j < columns; j += step) hwy::Prefetch(data_ + x_.offset(row, j));
    hwy::Prefetch(data_ + x_.offset(row, columns - 1));
  }

 private:
  static constexpr Index kBlockRows = 64;
  [[nodiscard]] bool row_major() const { return x_.layout == Layout::row_major; }

  MatrixView x_;
  const T* data_;
  bool in_blocks_;
  Index block_ = -1;
  std::vector<T> copy_;
};

/// The margin of a row in float64. `shift` may be null if `kShifted` is false.
template <bool kShifted = false, class T>
HWY_INLINE double margin_of(const T* x, const double* model, Index features,
                            const double* shift = nullptr) {
  constexpr Index kLanes = hn::MaxLanes(Doubles());
  const Doubles d;
  double margin = model[features];
  Index j = 0;
  if (features >= kLanes) {
    // Two chains of additions hide each other's latency.
    hn::Vec<Doubles> sums[2] = {hn::Zero(d), hn::Zero(d)};
    for (; j + kLanes <= features; j += kLanes) {
      auto value = load_widened(d, x + j);
      if constexpr (kShifted) value = hn::Sub(value, hn::LoadU(d, shift + j));
      sums[0] = hn::MulAdd(value, hn::LoadU(d, model + j), sums[0]);
      std::swap(sums[0], sums[1]);
    }
    margin += hn::GetLane(hn::SumOfLanes(d, hn::Add(sums[0], sums[1])));
  }
  for (; j < features; ++j) margin += (kShifted ? x[j] - shift[j] : x[j]) * model[j];
  return margin;
}

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
