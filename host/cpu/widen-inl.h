// Float64 arithmetic on data of either precision.
#if defined(FASTLOGIT_CPU_WIDEN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FASTLOGIT_CPU_WIDEN_INL_H
#undef FASTLOGIT_CPU_WIDEN_INL_H
#else
#define FASTLOGIT_CPU_WIDEN_INL_H
#endif

#include <hwy/highway.h>

#include "fastlogit/matrix.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D, class T>
HWY_INLINE hn::Vec<D> load_widened(D d, const T* from) {
  if constexpr (sizeof(T) == sizeof(hn::TFromD<D>)) {
    return hn::LoadU(d, from);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<T, D>(), from));
  }
}

/// Covers 0 … count - 1 by calls of `body(tag, index)`, with the widest tags that fit.
template <class D, class Body>
HWY_INLINE void for_each_vector(D d, Index count, const Body& body, Index index = 0) {
  constexpr Index kLanes = hn::MaxLanes(D());
  for (; index + kLanes <= count; index += kLanes) body(d, index);
  if constexpr (kLanes > 1) {
    if (index < count) for_each_vector(hn::Half<D>(), count, body, index);
  }
}

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
