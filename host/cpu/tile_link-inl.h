// From the margins of several models on a tile of rows to their errors and losses.
#if defined(FASTLOGIT_CPU_TILE_LINK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FASTLOGIT_CPU_TILE_LINK_INL_H
#undef FASTLOGIT_CPU_TILE_LINK_INL_H
#else
#define FASTLOGIT_CPU_TILE_LINK_INL_H
#endif

#include <vector>

#include "core/buffer.h"
#include "cpu/kernels.h"
#include "cpu/link-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

/// The problem has elements of type T, and the arithmetic is in type C.
template <class T, class C>
class TileLink {
  using D = hn::ScalableTag<C>;
  using V = hn::Vec<D>;
  static constexpr Index kLanes = Link<C>::kLanes;

 public:
  static constexpr Index kRows = 64;
  /// The most tiles between two flushes.
  static constexpr Index kRunTiles = Link<C>::kRunRows / kRows;

  TileLink(const Problem& problem, const PassRequest& request)
      : problem_(problem), rule_(request.rule()), features_(problem.x.columns) {
    for (Index at = features_; at < std::ssize(request.coefficients); at += features_ + 1) {
      intercepts_.push_back(static_cast<C>(request.coefficients[at]));
    }
    links_.resize(intercepts_.size());
    values_ = Buffer<C>(models() * kRows);
    std::fill_n(values_.data(), values_.size(), C{0});
  }

  [[nodiscard]] Index models() const { return std::ssize(intercepts_); }

  /// kRows values for each model: margins without the intercept, which `apply` turns into weighted
  /// errors. Those past the tile's last row mean nothing.
  [[nodiscard]] C* values() const { return values_.data(); }

  void apply(RowRange rows) {
    const auto load = [&](const void* vector, C* to) {
      if (vector != nullptr)
        std::copy_n(static_cast<const T*>(vector) + rows.first, rows.count, to);
    };
    load(problem_.labels, labels_);
    load(problem_.row_weights, weights_);
    load(problem_.folds, folds_);
    for (Index k = 0, fold = 0; k < models(); k += rule_.classes, ++fold) {
      RowShares<C> shares{problem_.row_weights == nullptr ? nullptr : weights_};
      if (rule_.folds != FoldRows::all)
        shares = {shares.weights, folds_, static_cast<C>(fold), rule_.folds == FoldRows::own};
      if (rule_.classes == 1) {
        links_[k].apply(rule_.loss, intercepts_[k], labels_, shares, rows.count,
                        values() + k * kRows);
      } else {
        softmax(k, shares, rows.count);
      }
    }
  }

  /// Adds the intercepts' gradients and the losses to `sums`, where each model has `pitch` values
  /// and these two start at `at`.
  void flush(double* sums, Index pitch, Index at) {
    for (Index k = 0; k < models(); ++k) links_[k].flush(at, sums + k * pitch);
  }

 private:
  // With m the largest margin and eₖ = exp(zₖ - m): loss = m - z_label + log(Σe). The label's own
  // term is kept apart from the others, so that neither the loss nor the error cancels when it is
  // nearly all.
  void softmax(Index first, const RowShares<C>& shares, Index count) {
    const D d;
    const V one = hn::Set(d, C{1});
    for (Index i = 0; i < count; i += kLanes) {
      C* HWY_RESTRICT z = values() + first * kRows + i;
      const V label = hn::Load(d, labels_ + i);
      const auto is_label = [&](Index k)
                                HWY_ATTR { return hn::Eq(label, hn::Set(d, static_cast<C>(k))); };
      const auto margin = [&](Index k) HWY_ATTR {
        return hn::Add(hn::Load(d, z + k * kRows), hn::Set(d, intercepts_[first + k]));
      };
      V top = margin(0);
      V mine = top;
      for (Index k = 1; k < rule_.classes; ++k) {
        top = hn::Max(top, margin(k));
        mine = hn::IfThenElse(is_label(k), margin(k), mine);
      }
      V others = hn::Zero(d);
      V own = hn::Zero(d);
      for (Index k = 0; k < rule_.classes; ++k) {
        const V term = exp_of_minus(d, hn::Sub(top, margin(k)));
        own = hn::IfThenElse(is_label(k), term, own);
        others = hn::Add(others, hn::IfThenZeroElse(is_label(k), term));
        hn::Store(term, d, z + k * kRows);
      }
      const auto counts = shares.counts(d, i, count);
      const V weight = shares.weights == nullptr ? one : hn::Load(d, shares.weights + i);
      const V factor = hn::Div(weight, hn::Add(own, others));
      const V loss = hn::Add(hn::Sub(top, mine), hn::Log1p(d, hn::Add(others, hn::Sub(own, one))));
      links_[first].add_loss(hn::IfThenElseZero(counts, hn::Mul(weight, loss)));
      for (Index k = 0; k < rule_.classes; ++k) {
        const V term = hn::IfThenElse(is_label(k), hn::Neg(others), hn::Load(d, z + k * kRows));
        const V error = hn::IfThenElseZero(counts, hn::Mul(factor, term));
        links_[first + k].add_error(error);
        hn::Store(error, d, z + k * kRows);
      }
    }
  }

  const Problem& problem_;
  PassRule rule_;
  Index features_;
  std::vector<C> intercepts_;
  std::vector<Link<C>> links_;
  Buffer<C> values_;
  HWY_ALIGN C labels_[kRows] = {};
  HWY_ALIGN C weights_[kRows] = {};
  HWY_ALIGN C folds_[kRows] = {};
};

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
