// From margins to errors and loss, a vector of rows at a time.
// Highway includes this file once for each instruction set, hence the toggling guard.
#if defined(FASTLOGIT_CPU_LINK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FASTLOGIT_CPU_LINK_INL_H
#undef FASTLOGIT_CPU_LINK_INL_H
#else
#define FASTLOGIT_CPU_LINK_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>

#include "core/backend.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
HWY_INLINE double sum_of_lanes(D d, hn::Vec<D> vector) {
  return hn::GetLane(hn::SumOfLanes(d, vector));
}

#if HWY_TARGET != HWY_SCALAR
/// Adds a vector's 128-bit blocks together.
template <class D>
HWY_INLINE auto fold_blocks(D /*tag*/, hn::Vec<D> vector) {
  if constexpr (sizeof(vector) == 16) {
    return vector;
  } else {
    const hn::Half<D> half;
    return fold_blocks(half, hn::Add(hn::LowerHalf(half, vector), hn::UpperHalf(half, vector)));
  }
}
#endif

/// Stores the sums of the lanes of four vectors, transposing as it adds.
template <class D, class V, class T>
HWY_INLINE void store_four_sums(D d, const V (&v)[4], T* out) {
#if HWY_TARGET == HWY_SCALAR
  for (int k = 0; k < 4; ++k) hn::StoreU(v[k], d, out + k);
#else
  const auto zip_add = [d](V a, V b) HWY_ATTR {
    return hn::Add(hn::InterleaveLower(d, a, b), hn::InterleaveUpper(d, a, b));
  };
  const hn::Full128<T> block;
  if constexpr (sizeof(T) == 4) {
    hn::StoreU(fold_blocks(d, zip_add(zip_add(v[0], v[2]), zip_add(v[1], v[3]))), block, out);
  } else {
    hn::StoreU(fold_blocks(d, zip_add(v[0], v[1])), block, out);
    hn::StoreU(fold_blocks(d, zip_add(v[2], v[3])), block, out + 2);
  }
#endif
}

/// exp(-size) for size ≥ 0. It is 0 where it would be subnormal, which some processors take 100
/// times longer over.
template <class D, class V>
HWY_INLINE V exp_of_minus(D d, V size) {
  const V cutoff = hn::Set(d, sizeof(hn::TFromD<D>) == 4 ? 86.5F : 707.5F);
  return hn::IfThenElseZero(hn::Lt(size, cutoff), hn::Exp(d, hn::Neg(hn::Min(size, cutoff))));
}

/// How much each of a run's rows counts. Null means fully.
template <class T>
struct RowShares {
  const T* weights = nullptr;
  const T* folds = nullptr;
  T fold = 0;
  bool inside = false;  ///< The rows of `fold` count, and not the others.

  /// Which of the rows from `first` on count at all, in a run of `count`.
  template <class D>
  HWY_INLINE auto counts(D d, Index first, Index count) const {
    const auto real = hn::FirstN(d, count - first);
    if (folds == nullptr) return real;
    const auto in_fold = hn::Eq(hn::LoadU(d, folds + first), hn::Set(d, fold));
    return inside ? hn::And(in_fold, real) : hn::AndNot(in_fold, real);
  }
};

/// One model's loss and intercept gradient over a run of rows, in the data's precision.
template <class T>
class alignas(HWY_MAX_BYTES)
    Link {  // Without this, code outside the target would align it to 16 bytes.
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;

 public:
  static constexpr Index kLanes = hn::MaxLanes(D());
  /// The most rows between two flushes. It bounds the rounding of float32 sums, and keeps a lane's
  /// product below 2^64.
  static constexpr Index kRunRows = std::min<Index>(256, 64 * kLanes);

  /// Replaces `count` margins, which lack the intercept, by weighted errors, and the rest of the
  /// last vector by zeros. All arrays must be readable to the end of that vector.
  HWY_INLINE void apply(Loss loss, T intercept, const T* labels, const RowShares<T> shares,
                        Index count, T* HWY_RESTRICT values) {
    const D d;
    Link sums = *this;  // A local copy stays in registers.
    Index i = 0;
    // A vector's exponential and division are one long chain, so the usual case takes four at once.
    const bool usual =
        loss == Loss::logistic && shares.weights == nullptr && shares.folds == nullptr;
    for (; usual && i + 4 * kLanes <= count; i += 4 * kLanes) {
      Terms terms[4];
      HWY_UNROLL(4)
      for (Index u = 0; u < 4; ++u)
        terms[u] = logistic(hn::Add(hn::LoadU(d, values + i + u * kLanes), hn::Set(d, intercept)),
                            hn::LoadU(d, labels + i + u * kLanes));
      HWY_UNROLL(4)
      for (Index u = 0; u < 4; ++u) {
        sums.add(terms[u]);
        hn::StoreU(terms[u].error, d, values + i + u * kLanes);
      }
    }
    for (; i < count; i += kLanes) {
      const V margin = hn::Add(hn::LoadU(d, values + i), hn::Set(d, intercept));
      const V label = hn::LoadU(d, labels + i);
      Terms terms = loss == Loss::logistic ? logistic(margin, label) : squared(margin, label);
      if (shares.weights != nullptr) terms = weighted(terms, hn::LoadU(d, shares.weights + i));
      if (shares.folds != nullptr || count - i < kLanes)
        terms = only(terms, shares.counts(d, i, count));
      sums.add(terms);
      hn::StoreU(terms.error, d, values + i);
    }
    *this = sums;
  }

  HWY_INLINE void add_error(V error) { error_ = hn::Add(error_, error); }
  HWY_INLINE void add_loss(V loss) { direct_ = hn::Add(direct_, loss); }

  /// Adds the run to a model's `sums`, laid out as in PassSums, and starts the next run.
  void flush(Index features, double* sums) {
    const D d;
    sums[features] += sum_of_lanes(d, error_);
    sums[features + 1] += sum_of_lanes(d, hn::Add(direct_, hn::Log1p(d, product_)));
    *this = Link();
  }

  Link() : error_(hn::Zero(D())), direct_(hn::Zero(D())), product_(hn::Zero(D())) {}

 private:
  /// A row's loss is direct + log(1 + tail).
  struct Terms {
    V error;
    V direct;
    V tail;
  };

  // With m the margin towards the wrong class: loss = max(m, 0) + log(1 + exp(-|m|)), and
  // error = ±sigmoid(m).
  static HWY_INLINE Terms logistic(V margin, V label) {
    const D d;
    const V one = hn::Set(d, T{1});
    const V sign = hn::NegMulAdd(hn::Set(d, T{2}), label, one);
    const V wrong = hn::Mul(sign, margin);
    const V tail = exp_of_minus(d, hn::Abs(margin));
    const auto right = hn::Lt(wrong, hn::Zero(d));  // False for NaN, which so reaches the loss.
    const V error = hn::Div(hn::Mul(sign, hn::IfThenElse(right, tail, one)), hn::Add(one, tail));
    return {error, hn::IfThenZeroElse(right, wrong), tail};
  }

  static HWY_INLINE Terms squared(V margin, V label) {
    const D d;
    const V error = hn::Sub(margin, label);
    return {error, hn::Mul(hn::Mul(error, error), hn::Set(d, T{0.5})), hn::Zero(d)};
  }

  static HWY_INLINE Terms weighted(const Terms& terms, V weight) {
    const D d;
    const V loss = hn::Add(terms.direct, hn::Log1p(d, terms.tail));
    return {hn::Mul(weight, terms.error), hn::Mul(weight, loss), hn::Zero(d)};
  }

  static HWY_INLINE Terms only(const Terms& terms, hn::Mask<D> real) {
    return {hn::IfThenElseZero(real, terms.error), hn::IfThenElseZero(real, terms.direct),
            hn::IfThenElseZero(real, terms.tail)};
  }

  // Σ log(1 + tail) = log Π(1 + tail), so a run needs one logarithm. The product is kept less 1,
  // which loses nothing when every tail is tiny.
  HWY_INLINE void add(const Terms& terms) {
    error_ = hn::Add(error_, terms.error);
    direct_ = hn::Add(direct_, terms.direct);
    product_ = hn::MulAdd(product_, hn::Add(terms.tail, hn::Set(D(), T{1})), terms.tail);
  }

  V error_;
  V direct_;
  V product_;
};

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
