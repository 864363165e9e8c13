#if defined(FASTLOGIT_CPU_TRANSPOSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FASTLOGIT_CPU_TRANSPOSE_INL_H
#undef FASTLOGIT_CPU_TRANSPOSE_INL_H
#else
#define FASTLOGIT_CPU_TRANSPOSE_INL_H
#endif

#include <hwy/highway.h>

#include "cpu/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Writes a column-major matrix as rows that are `pitch` apart, and may fetch as many rows again.
template <class T>
HWY_NOINLINE void transpose(const MatrixView& x, T* HWY_RESTRICT to, Index pitch,
                            [[maybe_unused]] bool fetch) {
  const T* from = static_cast<const T*>(x.data);
  const Index rows = x.rows;
  const Index stride = x.stride;
  Index j = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::Full128<T> d;
  constexpr Index kSide = hn::MaxLanes(d);
  for (; j + kSide <= x.columns && rows % kSide == 0; j += kSide) {
    for (Index i = 0; i < rows; i += kSide) {
      hn::Vec<decltype(d)> v[kSide];
      for (Index c = 0; c < kSide; ++c) v[c] = hn::LoadU(d, from + (j + c) * stride + i);
      for (Index c = 0; fetch && c < kSide && i % (kCacheLine / sizeof(T)) == 0; ++c)
        stream_in(from + (j + c) * stride + rows + i);
      // Each round of zips halves the distance between a row's values.
      for (Index round = 1; round < kSide; round *= 2) {
        hn::Vec<decltype(d)> zipped[kSide];
        for (Index c = 0; c < kSide / 2; ++c) {
          zipped[2 * c] = hn::InterleaveLower(d, v[c], v[c + kSide / 2]);
          zipped[2 * c + 1] = hn::InterleaveUpper(d, v[c], v[c + kSide / 2]);
        }
        for (Index c = 0; c < kSide; ++c) v[c] = zipped[c];
      }
      for (Index r = 0; r < kSide; ++r) hn::StoreU(v[r], d, to + (i + r) * pitch + j);
    }
  }
#endif
  for (; j < x.columns; ++j) {
    for (Index i = 0; i < rows; ++i) to[i * pitch + j] = from[j * stride + i];
  }
}

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
