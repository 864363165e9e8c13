// Losses and gradients in one read of sparse rows, in float64. Each run of rows scatters into a
// gradient of its own, and these are added in order.
//
// Weights and gradients lie feature by feature, so that one cache line serves all of a feature's
// models.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/sparse_pass.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>

#include "core/sparse_rows.h"
#include "core/threads.h"
#include "cpu/tile_link-inl.h"
#include "cpu/widen-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

template <class T>
class SparsePass {
  using Tile = TileLink<T, double>;

 public:
  SparsePass(const Problem& problem, const PassRequest& request, const double* weights,
             double* gradients)
      : x_(problem.x),
        values_(static_cast<const T*>(x_.data)),
        link_(problem, request),
        weights_(weights),
        gradients_(gradients) {}

  /// After the gradients come two sums for each model: its intercept's gradient and its loss.
  void add(RowRange rows) {
    const Index models = link_.models();
    for (Index done = 0, tiles = 1; done < rows.count; done += Tile::kRows, ++tiles) {
      const RowRange tile{rows.first + done, std::min(Tile::kRows, rows.count - done)};
      for_each_vector(hn::ScalableTag<double>(), models,
                      [&](auto d, Index k) HWY_ATTR { write_margins(d, k, tile); });
      link_.apply(tile);
      for_each_vector(hn::ScalableTag<double>(), models,
                      [&](auto d, Index k) HWY_ATTR { add_gradients(d, k, tile); });
      if (tiles % Tile::kRunTiles == 0 || done + Tile::kRows >= rows.count) {
        link_.flush(gradients_ + x_.columns * models, 2, 0);
      }
    }
  }

 private:
  /// Most of the time would go in waiting for rare features' cache lines, so each is fetched this
  /// many elements early.
  [[nodiscard]] Index look_ahead(RowRange rows) const {
    return std::min<Index>(64, x_.row_starts[x_.rows] - x_.row_starts[rows.first + rows.count]);
  }

  template <class D>
  HWY_NOINLINE void write_margins(D d, Index first, RowRange rows) {
    const Index models = link_.models();
    const std::int32_t* indices = x_.indices;
    const Index ahead = look_ahead(rows);
    const auto term = [&, values = values_, weights = weights_ + first](Index at,
                                                                        hn::Vec<D> sum) HWY_ATTR {
      hwy::Prefetch(weights + indices[at + ahead] * models);
      return hn::MulAdd(hn::Set(d, values[at]), hn::LoadU(d, weights + indices[at] * models), sum);
    };
    for (Index i = 0; i < rows.count; ++i) {
      Index at = x_.row_starts[rows.first + i];
      const Index end = x_.row_starts[rows.first + i + 1];
      hn::Vec<D> even = hn::Zero(d);
      hn::Vec<D> odd = hn::Zero(d);
      for (; at + 2 <= end; at += 2) {
        // The matrix is read once, so it should not push the weights out of the caches.
        __builtin_prefetch(values_ + at + 256, 0, 0);
        __builtin_prefetch(indices + at + 512, 0, 0);
        even = term(at, even);
        odd = term(at + 1, odd);
      }
      if (at < end) even = term(at, even);
      double margins[hn::MaxLanes(D())];
      hn::StoreU(hn::Add(even, odd), d, margins);
      for (Index k = 0; k < std::ssize(margins); ++k)
        link_.values()[(first + k) * Tile::kRows + i] = margins[k];
    }
  }

  template <class D>
  HWY_NOINLINE void add_gradients(D d, Index first, RowRange rows) {
    const Index models = link_.models();
    const Index ahead = look_ahead(rows);
    const std::int32_t* indices = x_.indices;
    const T* values = values_;
    double* gradients = gradients_ + first;
    for (Index i = 0; i < rows.count; ++i) {
      double errors[hn::MaxLanes(D())];
      for (Index k = 0; k < std::ssize(errors); ++k)
        errors[k] = link_.values()[(first + k) * Tile::kRows + i];
      const hn::Vec<D> error = hn::LoadU(d, errors);
      const Index end = x_.row_starts[rows.first + i + 1];
      for (Index at = x_.row_starts[rows.first + i]; at < end; ++at) {
        hwy::Prefetch(gradients + indices[at + ahead] * models);
        double* sum = gradients + indices[at] * models;
        hn::StoreU(hn::MulAdd(hn::Set(d, values[at]), error, hn::LoadU(d, sum)), d, sum);
      }
    }
  }

  MatrixView x_;
  const T* values_;
  Tile link_;
  const double* weights_;
  double* gradients_;
};

void add_sparse_pass(const Problem& problem, const PassRequest& request, RowRange rows,
                     const double* weights, double* gradients) {
  if (problem.x.precision == Precision::float32) {
    SparsePass<float>(problem, request, weights, gradients).add(rows);
  } else {
    SparsePass<double>(problem, request, weights, gradients).add(rows);
  }
}

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fastlogit::cpu {

HWY_EXPORT(add_sparse_pass);

void sparse_pass(const Problem& problem, const PassRequest& request, int threads,
                 Buffer<double>& scratch, PassSums& sums) {
  constexpr Index kTaskFeatures = 1 << 13;
  const Index features = sums.features;
  const Index models = sums.models();
  const std::vector<Index> ends =
      split_sparse_rows(problem.x, models * Index{sizeof(double)}, threads);
  const Index parts = std::ssize(ends) - 1;
  const Index pitch = round_up((features + 2) * models, kCacheLine / sizeof(double));
  scratch.ensure((parts + (models > 1 ? 1 : 0)) * pitch);
  const double* weights = request.coefficients.data();
  if (models > 1) {
    double* by_feature = &scratch[parts * pitch];
    parallel_for_rows(features, kTaskFeatures, threads, [&](Index first, Index count) {
      for (Index k = 0; k < models; ++k) {
        for (Index j = first; j < first + count; ++j)
          by_feature[j * models + k] = weights[k * (features + 1) + j];
      }
    });
    weights = by_feature;
  }
  parallel_for(parts, threads, [&](Index part, int /*worker*/) {
    std::fill_n(&scratch[part * pitch], pitch, 0.0);
    HWY_DYNAMIC_DISPATCH(add_sparse_pass)
    (problem, request, {ends[part], ends[part + 1] - ends[part]}, weights, &scratch[part * pitch]);
  });
  parallel_for_rows(features, kTaskFeatures, threads, [&](Index first, Index count) {
    for (Index part = 0; part < parts; ++part) {
      for (Index k = 0; k < models; ++k) {
        const double* from = &scratch[part * pitch + k];
        double* to = &sums.values[k * PassSums::per_model(features)];
        for (Index j = first; j < first + count; ++j) to[j] += from[j * models];
        for (Index last = 0; last < 2 && first == 0; ++last)
          to[features + last] += from[features * models + k + last];
      }
    }
  });
}

}  // namespace fastlogit::cpu
#endif
