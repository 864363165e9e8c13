// Loss and gradient in one read of a row-major matrix.
//
// Rows are taken four at a time, one from each quarter of the range, because a core draws more
// from memory on four distant streams than on one. A tile's margins are formed in the same loop as
// the gradient of the tile before it, which is still in cache, so that loads from memory never
// pause.
#if defined(FASTLOGIT_CPU_ROW_PASS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FASTLOGIT_CPU_ROW_PASS_INL_H
#undef FASTLOGIT_CPU_ROW_PASS_INL_H
#else
#define FASTLOGIT_CPU_ROW_PASS_INL_H
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <bit>

#include "core/arithmetic.h"
#include "core/buffer.h"
#include "cpu/kernels.h"
#include "cpu/link-inl.h"

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

/// `D` has no more lanes than a row has features. `kVectors` is the number of vectors in a row, so
/// that a narrow model stays in registers, or 0 for any number. Without `kShifted` the shift is
/// never loaded, which leaves more of L1 to wide rows.
///
/// Only a row's first `head_` features count in its first vector, and the second starts right after
/// them. So no load is masked, and none leaves the row.
template <class D, int kVectors, bool kShifted>
class RowPass {
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;
  static constexpr Index kLanes = hn::MaxLanes(D());
  static constexpr Index kStreams = 4;
  static constexpr Index kRunGroups = Link<T>::kRunRows / kStreams;
  static constexpr Index kMostTileRows = 128;
  static constexpr Index kTileBytes = 8 << 10;   // Two tiles and a model fit in L1.
  static constexpr Index kPrefetchBytes = 1536;  // Ahead, on each stream.

 public:
  RowPass(const Problem& problem, const PassRequest& request, double* sums)
      : problem_(problem),
        loss_(request.loss),
        features_(problem.x.columns),
        vectors_(divide_up(features_, kLanes)),
        head_(features_ - (vectors_ - 1) * kLanes),
        tile_groups_(std::clamp<Index>(std::bit_floor(kTileBytes / (features_ * sizeof(T))),
                                       kStreams, kMostTileRows) /
                     kStreams),
        memory_(3 * vectors_ * kLanes),
        weights_(&memory_[vectors_ * kLanes]),
        gradient_(&memory_[2 * vectors_ * kLanes]),
        intercept_(static_cast<T>(request.coefficients.back())),
        sums_(sums) {
    std::fill_n(memory_.data(), memory_.size(), T{0});
    if (kShifted) pack(request.shift.data(), memory_.data());
    pack(request.coefficients.data(), weights_);
  }

  void add(RowRange rows) {
    const Index groups = rows.count / kStreams;
    sweep(rows.first, groups, groups);
    // A row left over fills a group alone, and only its first copy counts.
    for (Index row = groups * kStreams; row < rows.count; ++row) sweep(rows.first + row, 1, 0);
  }

 private:
  void pack(const double* from, T* to) const {
    std::copy_n(from, head_, to);
    std::copy(from + head_, from + features_, to + kLanes);
  }

  /// Group g is rows first + g + stream · `apart`.
  void sweep(Index first, Index groups, Index apart) {
    const Index stride = problem_.x.stride;
    const T* x = static_cast<const T*>(problem_.x.data) + first * stride;
    const T* weights = problem_.row_weights == nullptr ? nullptr : row_weights_;
    const T* before = x;
    Index pending = 0;
    for (Index start = 0; start < groups; start += tile_groups_) {
      const Index in_run = start % kRunGroups;
      if (in_run == 0) {
        if (start > 0) flush();
        const Index count = std::min(kRunGroups, groups - start);
        interleave(problem_.labels, first + start, count, apart, labels_);
        if (weights) interleave(problem_.row_weights, first + start, count, apart, row_weights_);
      }
      const Index count = std::min(tile_groups_, groups - start);
      const T* tile = x + start * stride;
      if (pending == count) {
        multiply<true, true>(tile, before, count, apart * stride);
      } else {
        multiply<false, true>(tile, before, pending, apart * stride);
        multiply<true, false>(tile, before, count, apart * stride);
      }
      link_.apply(loss_, intercept_, labels_ + in_run * kStreams,
                  {weights ? weights + in_run * kStreams : nullptr},
                  apart == 0 ? 1 : count * kStreams, values_);
      if (apart == 0) std::fill_n(values_ + 1, kStreams - 1, T{0});
      before = tile;
      pending = count;
    }
    multiply<false, true>(x, before, pending, apart * stride);
    flush();
  }

  /// Copies one value a row into the order in which the rows are visited.
  static void interleave(const void* column, Index first, Index groups, Index apart, T* out) {
    const hn::ScalableTag<T> d;
    const T* in = static_cast<const T*>(column) + first;
    Index g = 0;
    for (; g + Link<T>::kLanes <= groups; g += Link<T>::kLanes) {
      for (Index s = 0; s < kStreams; ++s) stream_in(in + s * apart + g + kRunGroups);
      hn::StoreInterleaved4(hn::LoadU(d, in + g), hn::LoadU(d, in + apart + g),
                            hn::LoadU(d, in + 2 * apart + g), hn::LoadU(d, in + 3 * apart + g), d,
                            out + g * kStreams);
    }
    for (; g < groups; ++g) {
      for (Index s = 0; s < kStreams; ++s) out[g * kStreams + s] = in[s * apart + g];
    }
  }

  /// margin = (x - shift)·weights for the rows of `tile`, and gradient += error·(x - shift) for the
  /// rows of `before`.
  template <bool kMargins, bool kGradient>
  HWY_NOINLINE void multiply(const T* tile, const T* before, Index groups, Index apart) {
    const D d;
    const Index vectors = kVectors > 0 ? kVectors : vectors_;
    const Index stride = problem_.x.stride;
    const Index head = head_;
    const T* HWY_RESTRICT shifts = memory_.data();
    const T* HWY_RESTRICT weights = weights_;
    HWY_ALIGN T narrow[std::max(kVectors, 1) * kLanes];
    T* HWY_RESTRICT gradient = kVectors > 0 ? narrow : gradient_;
    std::copy_n(gradient_, kVectors * kLanes, narrow);

    for (Index g = 0; g < groups; ++g, tile += stride, before += stride) {
      T* values = values_ + g * kStreams;
      V margin[kStreams];
      V error[kStreams];
      for (Index s = 0; s < kStreams; ++s) error[s] = hn::Set(d, values[s]);
      const auto step = [&](Index v, Index column, [[maybe_unused]] auto is_first) HWY_ATTR {
        const V shift = hn::Load(d, shifts + v * kLanes);
        const auto load = [&](const T* at) HWY_ATTR {
          return kShifted ? hn::Sub(hn::LoadU(d, at), shift) : hn::LoadU(d, at);
        };
        if constexpr (kMargins) {
          const V weight = hn::Load(d, weights + v * kLanes);
          for (Index s = 0; s < kStreams; ++s) {
            const T* at = tile + s * apart + column;
            stream_in(at + kPrefetchBytes / sizeof(T));
            margin[s] =
                is_first ? hn::Mul(load(at), weight) : hn::MulAdd(load(at), weight, margin[s]);
          }
        }
        if constexpr (kGradient) {
          V sum = hn::Mul(load(before + column), error[0]);
          for (Index s = 1; s < kStreams; ++s) {
            sum = hn::MulAdd(load(before + s * apart + column), error[s], sum);
          }
          hn::Store(hn::Add(hn::Load(d, gradient + v * kLanes), sum), d, gradient + v * kLanes);
        }
      };
      step(0, 0, std::true_type());
      for (Index v = 1; v < vectors; ++v) step(v, head + (v - 1) * kLanes, std::false_type());
      if constexpr (kMargins) store_four_sums(d, margin, values);
    }
    std::copy_n(narrow, kVectors * kLanes, gradient_);
  }

  /// Moves the sums from the data's precision to float64.
  void flush() {
    link_.flush(features_, sums_);
    for (Index j = 0; j < head_; ++j) sums_[j] += gradient_[j];
    for (Index j = head_; j < features_; ++j) sums_[j] += gradient_[j + kLanes - head_];
    std::fill_n(gradient_, vectors_ * kLanes, T{0});
  }

  Problem problem_;
  Loss loss_;
  Index features_;
  Index vectors_;
  Index head_;
  Index tile_groups_;
  Buffer<T> memory_;  // The shift, then these two.
  T* weights_;
  T* gradient_;
  T intercept_;
  double* sums_;
  Link<T> link_;
  /// The errors of the tile before; each is replaced by a margin as soon as it has been used.
  HWY_ALIGN T values_[kMostTileRows] = {};
  // A short tile at the end of a run is still read as a whole vector.
  HWY_ALIGN T labels_[Link<T>::kRunRows + Link<T>::kLanes] = {};
  HWY_ALIGN T row_weights_[Link<T>::kRunRows + Link<T>::kLanes] = {};
};

/// Runs the kernel with the widest vectors that a row fills. Returns false if it fills none.
template <class D, bool kShifted>
bool add_row_pass(const Problem& problem, const PassRequest& request, RowRange rows, double* sums) {
  constexpr Index kLanes = hn::MaxLanes(D());
  const Index features = problem.x.columns;
  if (features < kLanes) {
    if constexpr (sizeof(hn::Vec<D>) > 16) {
      return add_row_pass<hn::Half<D>, kShifted>(problem, request, rows, sums);
    }
    return false;
  }
  if (features == kLanes) {
    RowPass<D, 1, kShifted>(problem, request, sums).add(rows);
  } else if (features <= 2 * kLanes) {
    RowPass<D, 2, kShifted>(problem, request, sums).add(rows);
  } else if constexpr (kLanes == Link<hn::TFromD<D>>::kLanes) {
    RowPass<D, 0, kShifted>(problem, request, sums).add(rows);
  }
  return true;
}

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
