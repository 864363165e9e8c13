// The Hessian as a Gram matrix, AᵀA, where a row of A is √(weight·curvature) times a centred,
// scaled row of X with a 1 after it.
//
// Rows are packed into panels that stay in cache, and a panel into strips two vectors wide. A block
// of the result, a few columns by one strip, stays in registers down a whole panel and is then
// added in float64.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/hessian.cpp"
#include <hwy/foreach_target.h>

#include "core/arithmetic.h"
#include "core/row_loss.h"
#include "core/threads.h"
#include "cpu/kernels.h"
#include "cpu/row_reader-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

/// X has elements of type T, and the products are in type C.
template <class T, class C>
class Gram {
  using D = hn::ScalableTag<C>;
  static constexpr Index kLanes = hn::MaxLanes(D());
  static constexpr Index kStrip = 2 * kLanes;
  /// Twice this many sums fill half the vector registers.
  static constexpr Index kBlock = std::min<Index>(HWY_TARGET == HWY_AVX3 ? 8 : 4, kStrip);
  static constexpr Index kPanelRows = 128;  // Two strips of it fit in L1.

 public:
  Gram(const Problem& problem, const CurvatureRequest& request)
      : problem_(problem),
        request_(request),
        features_(problem.x.columns),
        width_(round_up(features_ + 1, kStrip)),
        shift_(request.shift.begin(), request.shift.end()),
        scale_(request.scale.begin(), request.scale.end()) {
    for (Index i = 0; i < std::ssize(request.curvatures); ++i) {
      if (request.curvatures[i] != 0) curved_.push_back(i);
    }
    rows_ = request.curvatures.empty() ? problem.x.rows : std::ssize(curved_);
  }

  std::vector<double> form(int threads) {
    // A narrow matrix has few strips to share out, so groups of panels get sums of their own. As
    // with a pass, the shape alone fixes the order of every sum.
    const Index all_panels = divide_up(rows_, kPanelRows);
    const Index groups =
        std::clamp<Index>(std::min((1 << 18) / (width_ * width_), all_panels / 4), 1, 16);
    const Index panel_size = kPanelRows * width_;
    const Index at_once =
        std::min(all_panels, std::max<Index>((2 << 20) / (panel_size * sizeof(C)), 8));
    const Index strips = width_ / kStrip;
    if (rows_ * width_ * (width_ + 64) < (1 << 21)) threads = 1;  // Too little to share.
    const Buffer<C> panels(at_once * panel_size);
    std::vector<double> sums(groups * width_ * width_);

    for (Index first = 0; first < all_panels; first += at_once) {
      const Index count = std::min(at_once, all_panels - first);
      parallel_for(count, threads,
                   [&](Index p, int /*worker*/) { pack(first + p, &panels[p * panel_size]); });
      parallel_for(groups * strips, threads, [&](Index task, int /*worker*/) {
        // Long and short rows of the triangle take turns, so that any run of tasks is a fair share.
        const Index turn = task % strips;
        const Index strip = turn % 2 == 0 ? strips - 1 - turn / 2 : turn / 2;
        const Index group = task / strips;
        for (Index p = count * group / groups; p < count * (group + 1) / groups; ++p) {
          add_strip(&panels[p * panel_size], rows_in(first + p), strip,
                    &sums[group * width_ * width_]);
        }
      });
    }

    const Index size = features_ + 1;
    std::vector<double> hessian(size * size);
    for (Index i = 0; i < size; ++i) {
      for (Index group = 0; group < groups; ++group) {
        const double* row = &sums[(group * width_ + i) * width_];
        for (Index j = 0; j <= i; ++j) hessian[i * size + j] += row[j];
      }
    }
    return hessian;
  }

 private:
  [[nodiscard]] Index rows_in(Index panel) const {
    return std::min(kPanelRows, rows_ - panel * kPanelRows);
  }

  HWY_NOINLINE void pack(Index panel, C* HWY_RESTRICT out) const {
    RowReader<T> reader(problem_.x, 8 * rows_ > problem_.x.rows);
    const Index first = panel * kPanelRows;
    const Index rows = rows_in(panel);
    const auto row_at = [&](Index i) { return curved_.empty() ? first + i : curved_[first + i]; };
    // In a loop of their own, the rows' exponentials and roots overlap.
    C factors[kPanelRows];
    for (Index i = 0; i < rows; ++i) {
      double curvature = curved_.empty() ? 1 : request_.curvatures[row_at(i)];
      if (curved_.empty() && request_.loss == Loss::logistic) {
        curvature = row_curvature(request_.loss,
                                  margin_of<true>(reader[first + i], request_.coefficients.data(),
                                                  features_, request_.shift.data()));
      }
      factors[i] = static_cast<C>(std::sqrt(problem_.weight_of<T>(row_at(i)) * curvature));
    }
    for (Index i = 0; i < rows; ++i) {
      const T* x = reader[row_at(i)];
      const auto place = [&](Index j) {
        return out + j / kStrip * (kStrip * kPanelRows) + i * kStrip + j % kStrip;
      };
      hn::Store(hn::Zero(D()), D(), place(width_ - kStrip));
      hn::Store(hn::Zero(D()), D(), place(width_ - kLanes));
      for_each_vector(D(), features_, [&](auto d, Index j) HWY_ATTR {
        const auto centred = hn::Sub(load_widened(d, x + j), hn::LoadU(d, &shift_[j]));
        hn::StoreU(hn::Mul(hn::Mul(centred, hn::LoadU(d, &scale_[j])), hn::Set(d, factors[i])), d,
                   place(j));
      });
      *place(features_) = factors[i];
    }
  }

  /// Adds the products of one strip's columns with every column up to its last.
  HWY_NOINLINE void add_strip(const C* panel, Index rows, Index strip, double* sums) const {
    const D d;
    const C* own = panel + strip * kStrip * kPanelRows;
    const Index columns = std::min(kStrip, features_ + 1 - strip * kStrip);
    for (Index other = 0; other <= strip; ++other) {
      const C* theirs = panel + other * kStrip * kPanelRows;
      for (Index first = 0; first < columns; first += kBlock) {
        hn::Vec<D> block[kBlock][2];
        for (auto& pair : block) pair[0] = pair[1] = hn::Zero(d);
        for (Index row = 0; row < rows; ++row) {
          const auto low = hn::Load(d, theirs + row * kStrip);
          const auto high = hn::Load(d, theirs + row * kStrip + kLanes);
          for (Index c = 0; c < kBlock; ++c) {
            const auto value = hn::Set(d, own[row * kStrip + first + c]);
            block[c][0] = hn::MulAdd(value, low, block[c][0]);
            block[c][1] = hn::MulAdd(value, high, block[c][1]);
          }
        }
        HWY_ALIGN C values[kBlock][kStrip];
        HWY_UNROLL(8)
        for (Index c = 0; c < kBlock; ++c) {
          hn::Store(block[c][0], d, values[c]);
          hn::Store(block[c][1], d, values[c] + kLanes);
        }
        for (Index c = 0; c < kBlock; ++c) {
          double* out = sums + (strip * kStrip + first + c) * width_ + other * kStrip;
          for_each_vector(Doubles(), kStrip, [&](auto wide, Index j) HWY_ATTR {
            hn::StoreU(hn::Add(hn::LoadU(wide, out + j), load_widened(wide, values[c] + j)), wide,
                       out + j);
          });
        }
      }
    }
  }

  const Problem& problem_;
  const CurvatureRequest& request_;
  Index features_;
  Index width_;
  std::vector<C> shift_;
  std::vector<C> scale_;
  std::vector<Index> curved_;  // The rows whose given curvature is not 0.
  Index rows_;
};

std::vector<double> form_hessian(const Problem& problem, const CurvatureRequest& request,
                                 Precision products, int threads) {
  if (problem.x.precision == Precision::float64)
    return Gram<double, double>(problem, request).form(threads);
  if (products == Precision::float64) return Gram<float, double>(problem, request).form(threads);
  return Gram<float, float>(problem, request).form(threads);
}

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fastlogit::cpu {

HWY_EXPORT(form_hessian);
std::vector<double> form_hessian(const Problem& problem, const CurvatureRequest& request,
                                 Precision products, int threads) {
  return HWY_DYNAMIC_DISPATCH(form_hessian)(problem, request, products, threads);
}

}  // namespace fastlogit::cpu
#endif
