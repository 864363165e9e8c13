// Loss and gradient with vectors that run down the columns: for column-major matrices, and for rows
// too narrow to fill a vector. As in the row pass, a tile's margins are formed in the same loop as
// the gradient of the tile before it, which is still in cache.
#include <algorithm>
#include <bit>
#include <vector>

#include "core/arithmetic.h"
#include "cpu/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/column_pass.cpp"
#include <hwy/foreach_target.h>
// These come after foreach_target.h, once for each instruction set.
#include <hwy/highway.h>

#include "cpu/link-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

template <class T, bool kShifted>
class ColumnPass {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr Index kLanes = Link<T>::kLanes;
  static constexpr Index kMostRows = 2 * Link<T>::kRunRows;
  /// Columns whose weights, shifts and sums stay in registers together.
  static constexpr int kTogether = HWY_TARGET == HWY_AVX3 ? 8 : 4;
  static constexpr Index kTileBytes = 1 << 20;  // Two tiles stay in L2 or L3.

 public:
  ColumnPass(const Problem& problem, const PassRequest& request, double* sums)
      : problem_(problem),
        loss_(request.loss),
        features_(problem.x.columns),
        tile_rows_(std::clamp<Index>(std::bit_floor(kTileBytes / (features_ * sizeof(T))),
                                     8 * kLanes, kMostRows)),
        coefficients_(request.coefficients.begin(), request.coefficients.end()),
        shift_(request.shift.begin(), request.shift.end()),
        sums_(sums) {}

  void add(RowRange rows) {
    Tile before;
    for (Index done = 0, turn = 0; done < rows.count; done += tile_rows_, turn ^= 1) {
      const Tile tile = tile_of({rows.first + done, std::min(tile_rows_, rows.count - done)}, turn);
      std::fill_n(tile.values, round_up(tile.count, kLanes), T{0});
      if (before.count == tile.count && before.stride == tile.stride) {
        sweep<true, true>(tile, before);
      } else {
        sweep<false, true>(before, before);
        sweep<true, false>(tile, tile);
      }
      for (Index i = 0; i < tile.count; i += Link<T>::kRunRows) {
        Link<T> link;
        link.apply(loss_, coefficients_.back(), tile.labels + i,
                   {tile.weights ? tile.weights + i : nullptr},
                   std::min(Link<T>::kRunRows, tile.count - i), tile.values + i);
        link.flush(features_, sums_);
      }
      before = tile;
    }
    sweep<false, true>(before, before);
  }

 private:
  /// Column-major, and readable up to a whole vector of rows.
  struct Tile {
    const T* x = nullptr;
    Index stride = 0;
    Index count = 0;
    const T* labels = nullptr;
    const T* weights = nullptr;
    T* values = nullptr;  ///< Margins, then errors.
  };

  Tile tile_of(RowRange rows, Index turn) {
    const Problem part = problem_.slice(rows.first, rows.count);
    const MatrixView& x = part.x;
    Tile tile{static_cast<const T*>(x.data),
              x.stride,
              rows.count,
              static_cast<const T*>(part.labels),
              static_cast<const T*>(part.row_weights),
              values_[turn]};
    for (Index i = 0; i < tile_rows_; i += kCacheLine / sizeof(T)) {
      stream_in(tile.labels + tile_rows_ + i);
      if (tile.weights) stream_in(tile.weights + tile_rows_ + i);
    }
    const bool whole = rows.count % kLanes == 0;
    if (whole && x.offset(1, 0) == 1) return tile;

    const Index stride = round_up(rows.count, kLanes);
    copies_[turn].ensure((features_ + 2) * stride);
    T* copy = copies_[turn].data();
    const auto copy_column = [&](const T* from, Index step, Index column) {
      T* to = copy + column * stride;
      for (Index i = 0; i < rows.count; ++i) to[i] = from[i * step];
      std::fill(to + rows.count, to + stride, from[0]);
      return to;
    };
    if (!whole || !deinterleave(tile, stride, copy)) {
      for (Index j = 0; j < features_; ++j) copy_column(tile.x + x.offset(0, j), x.offset(1, 0), j);
    }
    if (!whole) {
      tile.labels = copy_column(tile.labels, 1, features_);
      if (tile.weights) tile.weights = copy_column(tile.weights, 1, features_ + 1);
    }
    return {copy, stride, rows.count, tile.labels, tile.weights, tile.values};
  }

  /// The quick way to transpose rows of two or three features that have no gaps between them.
  bool deinterleave(const Tile& tile, Index stride, T* copy) const {
    if (tile.stride != features_ || features_ > 3) return false;
    const D d;
    V column[3];
    for (Index i = 0; i < tile.count; i += kLanes) {
      for (Index j = 0; j < features_; ++j)
        stream_in(tile.x + (tile_rows_ + i) * features_ + j * kLanes);
      if (features_ == 2) {
        hn::LoadInterleaved2(d, tile.x + 2 * i, column[0], column[1]);
      } else {
        hn::LoadInterleaved3(d, tile.x + 3 * i, column[0], column[1], column[2]);
        hn::Store(column[2], d, copy + 2 * stride + i);
      }
      hn::Store(column[0], d, copy + i);
      hn::Store(column[1], d, copy + stride + i);
    }
    return true;
  }

  template <bool kMargins, bool kGradient, int kColumns = kTogether>
  HWY_INLINE void sweep(const Tile& tile, const Tile& before, Index first = 0) {
    if (tile.count == 0) return;
    for (; first + kColumns <= features_; first += kColumns)
      multiply<kMargins, kGradient, kColumns>(tile, before, first);
    if constexpr (kColumns > 1) sweep<kMargins, kGradient, kColumns / 2>(tile, before, first);
  }

  /// margins += (x - shift)·weights for `tile`, and gradient += error·(x - shift) for `before`.
  template <bool kMargins, bool kGradient, int kColumns>
  HWY_NOINLINE void multiply(const Tile& tile, const Tile& before, Index first) {
    const D d;
    V weight[kColumns];
    V shift[kColumns];
    V sum[kColumns];
    HWY_UNROLL(8)
    for (int c = 0; c < kColumns; ++c) {
      weight[c] = hn::Set(d, coefficients_[first + c]);
      shift[c] = hn::Set(d, kShifted ? shift_[first + c] : 0);
      sum[c] = hn::Zero(d);
    }
    const Index stride = tile.stride;
    const T* x = tile.x + first * stride;
    const T* old = before.x + first * stride;
    // Each column fetches the one that takes its place next: further right, or in the next tile.
    Index ahead[kColumns];
    for (int c = 0; c < kColumns; ++c)
      ahead[c] = c * stride + (first + c + kTogether < features_
                                   ? kTogether * stride
                                   : tile_rows_ - (first + c) / kTogether * kTogether * stride);
    T* HWY_RESTRICT margins = tile.values;
    const T* errors = before.values;
    for (Index i = 0, count = tile.count; i < count; i += kLanes) {
      V margin = kMargins ? hn::Load(d, margins + i) : hn::Zero(d);
      const V error = kGradient ? hn::Load(d, errors + i) : hn::Zero(d);
      HWY_UNROLL(8)
      for (int c = 0; c < kColumns; ++c) {
        const auto load = [&](const T* from) HWY_ATTR {
          const V value = hn::LoadU(d, from + c * stride + i);
          return kShifted ? hn::Sub(value, shift[c]) : value;
        };
        if constexpr (kMargins) {
          stream_in(x + ahead[c] + i);
          margin = hn::MulAdd(load(x), weight[c], margin);
        }
        if constexpr (kGradient) sum[c] = hn::MulAdd(load(old), error, sum[c]);
      }
      if constexpr (kMargins) hn::Store(margin, d, margins + i);
    }
    if constexpr (kGradient) {
      HWY_UNROLL(8)
      for (int c = 0; c < kColumns; ++c) sums_[first + c] += sum_of_lanes(d, sum[c]);
    }
  }

  Problem problem_;
  Loss loss_;
  Index features_;
  Index tile_rows_;
  std::vector<T> coefficients_;
  std::vector<T> shift_;
  double* sums_;
  Buffer<T> copies_[2];
  HWY_ALIGN T values_[2][kMostRows];
};

void add_column_pass(const Problem& problem, const PassRequest& request, RowRange rows,
                     double* sums) {
  with_type(problem.x.precision, [&]<class T>(T /*zero*/) {
    request.shift.empty() ? ColumnPass<T, false>(problem, request, sums).add(rows)
                          : ColumnPass<T, true>(problem, request, sums).add(rows);
  });
}

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fastlogit::cpu {

HWY_EXPORT(add_column_pass);
void add_column_pass(const Problem& problem, const PassRequest& request, RowRange rows,
                     double* sums) {
  HWY_DYNAMIC_DISPATCH(add_column_pass)(problem, request, rows, sums);
}

}  // namespace fastlogit::cpu
#endif
