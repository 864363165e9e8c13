// Losses and gradients of several models in one read of a dense matrix: softmax, or the folds of a
// cross-validation.
//
// A tile of rows is centred and packed, and then takes part in two small matrix products. Each
// keeps a block of its result in registers. The next tile is prefetched at an even rate through
// both.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/models_pass.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>

#include "cpu/tile_link-inl.h"
#include "cpu/transpose-inl.h"
#include "cpu/widen-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

template <class T>
class ModelsPass {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr Index kLanes = Link<T>::kLanes;
  static constexpr Index kRows = TileLink<T, T>::kRows;
  /// Four sums for each of this many models fit in the registers, beside their operands.
  static constexpr int kBlock = HWY_TARGET == HWY_AVX3 ? 5 : 2;

 public:
  ModelsPass(const Problem& problem, const PassRequest& request, double* sums)
      : x_(problem.x),
        link_(problem, request),
        pitch_(round_up(x_.columns, kLanes)),
        memory_((1 + kRows + 2 * link_.models()) * pitch_),
        tile_(memory_.data() + pitch_),
        weights_(tile_ + kRows * pitch_),
        gradients_(weights_ + link_.models() * pitch_),
        sums_(sums),
        shifted_(!request.shift.empty()) {
    std::fill_n(memory_.data(), memory_.size(), T{0});
    std::copy(request.shift.begin(), request.shift.end(), memory_.data());
    for (Index k = 0; k < link_.models(); ++k) {
      std::copy_n(&request.coefficients[k * (x_.columns + 1)], x_.columns, weights_ + k * pitch_);
    }
  }

  void add(RowRange rows) {
    const Index vectors = pitch_ / kLanes;
    const Index steps =
        divide_up(link_.models(), kBlock) * (kRows / 4 * vectors + kRows * divide_up(vectors, 4));
    const bool adjacent = x_.layout == Layout::row_major && x_.stride < 2 * x_.columns;
    half_step_ = adjacent ? divide_up(kRows * x_.stride * Index{sizeof(T)}, 2 * steps) : 0;
    for (Index done = 0, tiles = 1; done < rows.count; done += kRows, ++tiles) {
      const RowRange tile{rows.first + done, std::min(kRows, rows.count - done)};
      pack(tile);
      fetched_columns_ = 0;
      next_tile_ = static_cast<const T*>(x_.data) + x_.offset(tile.first + kRows, 0);
      ahead_ = reinterpret_cast<const char*>(next_tile_);
      in_blocks([&](auto models, Index k) HWY_ATTR { write_margins<models>(k, tile.count); });
      link_.apply(tile);
      in_blocks([&](auto models, Index k) HWY_ATTR {
        Index j = 0;
        for (; j + 4 * kLanes <= pitch_; j += 4 * kLanes)
          add_gradients<models, 4>(k, j, tile.count);
        for (; j + 2 * kLanes <= pitch_; j += 2 * kLanes)
          add_gradients<models, 2>(k, j, tile.count);
        if (j < pitch_) add_gradients<models, 1>(k, j, tile.count);
      });
      if (tiles % TileLink<T, T>::kRunTiles == 0 || done + kRows >= rows.count) flush();
    }
  }

 private:
  /// Covers the models by calls of `body(count, first)`, where `count` is a compile-time constant.
  template <int kModels = kBlock, class Body>
  HWY_INLINE void in_blocks(const Body& body, Index first = 0) const {
    for (; first + kModels <= link_.models(); first += kModels)
      body(std::integral_constant<int, kModels>(), first);
    if constexpr (kModels > 1) in_blocks<kModels - 1>(body, first);
  }

  HWY_NOINLINE void pack(RowRange rows) const {
    const T* from = static_cast<const T*>(x_.data) + x_.offset(rows.first, 0);
    const T* shift = memory_.data();
    T* to = tile_;
    const Index pitch = pitch_;
    const bool turned = x_.layout == Layout::column_major;
    if (turned) transpose(x_.slice(rows.first, rows.count), tile_, pitch, false);
    if (turned && !shifted_) return;
    if (turned) from = tile_;
    for (Index i = 0; i < rows.count; ++i, from += turned ? pitch : x_.stride, to += pitch) {
      for_each_vector(D(), x_.columns, [&](auto d, Index j) HWY_ATTR {
        hn::StoreU(hn::Sub(hn::LoadU(d, from + j), hn::LoadU(d, shift + j)), d, to + j);
      });
    }
  }

  static HWY_INLINE void prefetch(const char*& ahead, Index half_step) {
    stream_in(ahead);
    stream_in(ahead + half_step);
    ahead += 2 * half_step;
  }

  /// Called for every four rows of every block of models, so that each call fetches a like share.
  HWY_INLINE void fetch_next_columns() {
    const Index calls = divide_up(link_.models(), kBlock) * kRows / 4;
    const Index end = std::min(fetched_columns_ + divide_up(x_.columns, calls), x_.columns);
    for (; fetched_columns_ < end; ++fetched_columns_) {
      for (Index i = 0; i < kRows; i += kCacheLine / sizeof(T))
        stream_in(next_tile_ + fetched_columns_ * x_.stride + i);
    }
  }

  /// Four rows at a time, so up to three stale rows of the tile get margins that nothing uses.
  template <int kModels>
  HWY_NOINLINE void write_margins(Index first, Index rows) {
    const D d;
    const Index pitch = pitch_;
    const Index half_step = half_step_;
    const char* ahead = ahead_;
    for (Index i = 0; i < rows; i += 4) {
      if (x_.layout == Layout::column_major) fetch_next_columns();
      V sums[kModels][4];
      for (auto& model : sums) model[0] = model[1] = model[2] = model[3] = hn::Zero(d);
      const T* x = tile_ + i * pitch;
      const T* w = weights_ + first * pitch;
      for (const T* end = w + pitch; w < end; w += kLanes, x += kLanes) {
        prefetch(ahead, half_step);
        const V row[4] = {hn::Load(d, x), hn::Load(d, x + pitch), hn::Load(d, x + 2 * pitch),
                          hn::Load(d, x + 3 * pitch)};
        HWY_UNROLL(5)
        for (int k = 0; k < kModels; ++k) {
          const V weight = hn::Load(d, w + k * pitch);
          for (int r = 0; r < 4; ++r) sums[k][r] = hn::MulAdd(row[r], weight, sums[k][r]);
        }
      }
      HWY_UNROLL(5)
      for (int k = 0; k < kModels; ++k)
        store_four_sums(d, sums[k], link_.values() + (first + k) * kRows + i);
    }
    ahead_ = ahead;
  }

  template <int kModels, int kVectors>
  HWY_NOINLINE void add_gradients(Index first, Index column, Index rows) {
    const D d;
    const Index pitch = pitch_;
    const Index half_step = half_step_;
    const char* ahead = ahead_;
    const T* errors = link_.values() + first * kRows;
    const T* x = tile_ + column;
    V sums[kModels * kVectors];
    HWY_UNROLL(20)
    for (V& sum : sums) sum = hn::Zero(d);
    for (Index i = 0; i < rows; ++i, x += pitch) {
      prefetch(ahead, half_step);
      V row[kVectors];
      for (int v = 0; v < kVectors; ++v) row[v] = hn::Load(d, x + v * kLanes);
      HWY_UNROLL(5)
      for (int k = 0; k < kModels; ++k) {
        const V error = hn::Set(d, errors[k * kRows + i]);
        for (int v = 0; v < kVectors; ++v)
          sums[k * kVectors + v] = hn::MulAdd(row[v], error, sums[k * kVectors + v]);
      }
    }
    T* gradients = gradients_ + first * pitch + column;
    HWY_UNROLL(20)
    for (int s = 0; s < kModels * kVectors; ++s) {
      T* at = gradients + s / kVectors * pitch + s % kVectors * kLanes;
      hn::Store(hn::Add(hn::Load(d, at), sums[s]), d, at);
    }
    ahead_ = ahead;
  }

  /// Moves the sums from the data's precision to float64.
  void flush() {
    const Index width = PassSums::per_model(x_.columns);
    link_.flush(sums_, width, x_.columns);
    for (Index k = 0; k < link_.models(); ++k) {
      for (Index j = 0; j < x_.columns; ++j) sums_[k * width + j] += gradients_[k * pitch_ + j];
    }
    std::fill_n(gradients_, link_.models() * pitch_, T{0});
  }

  MatrixView x_;
  TileLink<T, T> link_;
  Index pitch_;
  Buffer<T> memory_;  // The shift, and then these three.
  T* tile_;
  T* weights_;
  T* gradients_;
  double* sums_;
  bool shifted_;
  const T* next_tile_ = nullptr;
  Index fetched_columns_ = 0;
  const char* ahead_ = nullptr;
  Index half_step_ = 0;
};

void add_models_pass(const Problem& problem, const PassRequest& request, RowRange rows,
                     double* sums) {
  if (problem.x.precision == Precision::float32) {
    ModelsPass<float>(problem, request, sums).add(rows);
  } else {
    ModelsPass<double>(problem, request, sums).add(rows);
  }
}

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fastlogit::cpu {

HWY_EXPORT(add_models_pass);
void add_models_pass(const Problem& problem, const PassRequest& request, RowRange rows,
                     double* sums) {
  HWY_DYNAMIC_DISPATCH(add_models_pass)(problem, request, rows, sums);
}

}  // namespace fastlogit::cpu
#endif
