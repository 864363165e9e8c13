// Each column's sum, sum of squares, least and greatest value, in float64, in one read.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/column_sums.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>

#include <algorithm>
#include <vector>

#include "core/arithmetic.h"
#include "cpu/kernels.h"
#include "cpu/widen-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

/// Sums for each position in a line, where a line is any run of values at a fixed distance from
/// the next. Position p belongs to column p % columns, so a line may hold several rows.
template <class T>
class LineSums {
 public:
  LineSums(const T* origin, Index columns, Index length)
      : columns_(columns), length_(length), wide_(3 * length), extremes_(2 * length) {
    start(origin);
  }

  void start(const T* origin) {
    std::fill(wide_.begin(), wide_.end(), 0.0);
    for (Index p = 0, j = 0; p < length_; ++p, j = j + 1 == columns_ ? 0 : j + 1)
      wide_[p] = extremes_[p] = extremes_[length_ + p] = origin[j];
  }

  /// Adds `count` values that lie side by side.
  void add_values(const T* values, Index count) {
    add_lines(values, count / length_, length_);
    add_group<1>(values + count - count % length_, 0, count % length_);
  }

  void add_lines(const T* first, Index count, Index stride) {
    constexpr Index kStreams = 4;  // As in a pass, distant streams draw the most from memory.
    const Index groups = count / kStreams;
    for (Index g = 0; g < groups; ++g) {
      add_group<kStreams>(first + g * stride, groups * stride, length_);
    }
    for (Index line = groups * kStreams; line < count; ++line) {
      add_group<1>(first + line * stride, 0, length_);
    }
  }

  void write(const ColumnSums& out, Index first_column) const {
    for (Index p = 0, j = first_column; p < length_;
         ++p, j = j + 1 == first_column + columns_ ? first_column : j + 1) {
      const bool fresh = p < columns_;
      out.sum[j] = (fresh ? 0 : out.sum[j]) + wide_[length_ + p];
      out.sum_of_squares[j] = (fresh ? 0 : out.sum_of_squares[j]) + wide_[2 * length_ + p];
      out.minimum[j] = std::min<double>(fresh ? HUGE_VAL : out.minimum[j], extremes_[p]);
      out.maximum[j] = std::max<double>(fresh ? -HUGE_VAL : out.maximum[j], extremes_[length_ + p]);
    }
  }

 private:
  template <Index kLines>
  HWY_INLINE void add_group(const T* first, Index apart, Index length) {
    const Index size = length_;
    double* HWY_RESTRICT wide = wide_.data();
    T* HWY_RESTRICT extremes = extremes_.data();
    for_each_vector(hn::ScalableTag<T>(), length, [&](auto d, Index p) HWY_ATTR {
      auto minimum = hn::LoadU(d, extremes + p);
      auto maximum = hn::LoadU(d, extremes + size + p);
      for (Index line = 0; line < kLines; ++line) {
        stream_in(first + line * apart + p + 1536 / sizeof(T));
        const auto x = hn::LoadU(d, first + line * apart + p);
        minimum = hn::Min(minimum, x);
        maximum = hn::Max(maximum, x);
      }
      hn::StoreU(minimum, d, extremes + p);
      hn::StoreU(maximum, d, extremes + size + p);

      constexpr Index kLanes = hn::MaxLanes(decltype(d)());
      const hn::CappedTag<double, kLanes> doubles;
      for (Index at = p; at < p + kLanes; at += hn::MaxLanes(doubles)) {
        const auto origin = hn::LoadU(doubles, wide + at);
        auto sum = hn::LoadU(doubles, wide + size + at);
        auto squares = hn::LoadU(doubles, wide + 2 * size + at);
        for (Index line = 0; line < kLines; ++line) {
          const auto offset = hn::Sub(load_widened(doubles, first + line * apart + at), origin);
          sum = hn::Add(sum, offset);
          squares = hn::MulAdd(offset, offset, squares);
        }
        hn::StoreU(sum, doubles, wide + size + at);
        hn::StoreU(squares, doubles, wide + 2 * size + at);
      }
    });
  }

  Index columns_;
  Index length_;
  std::vector<double> wide_;  // The origins, the sums and the sums of squares.
  std::vector<T> extremes_;   // The least values, and the greatest.
};

template <class T>
void write_column_sums_of(const MatrixView& x, RowRange rows, const ColumnSums& out) {
  constexpr Index kShortestLine = 32;  // Enough vectors to hide the latency of the sums.
  constexpr Index kLongRow = 64;
  const T* data = static_cast<const T*>(x.data);
  if (x.layout == Layout::column_major) {
    LineSums<T> sums(data, 1, kShortestLine);
    for (Index j = 0; j < x.columns; ++j) {
      sums.start(data + x.offset(0, j));
      sums.add_values(data + x.offset(rows.first, j), rows.count);
      sums.write(out, j);
    }
  } else if (x.stride == x.columns && x.columns < kLongRow) {
    // Eight rows always fill whole vectors.
    const Index line_rows = round_up(divide_up(kShortestLine, x.columns), 8);
    LineSums<T> sums(data, x.columns, line_rows * x.columns);
    sums.add_values(data + rows.first * x.stride, rows.count * x.columns);
    sums.write(out, 0);
  } else {
    LineSums<T> sums(data, x.columns, x.columns);
    sums.add_lines(data + rows.first * x.stride, rows.count, x.stride);
    sums.write(out, 0);
  }
}

void write_column_sums(const MatrixView& x, RowRange rows, const ColumnSums& out) {
  with_type(x.precision, [&](auto zero) { write_column_sums_of<decltype(zero)>(x, rows, out); });
}

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fastlogit::cpu {

HWY_EXPORT(write_column_sums);
void write_column_sums(const MatrixView& x, RowRange rows, const ColumnSums& out) {
  HWY_DYNAMIC_DISPATCH(write_column_sums)(x, rows, out);
}

}  // namespace fastlogit::cpu
#endif
