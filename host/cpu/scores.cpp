// How much each examined row matters to a sample, in float64. core/sampling.h has the formula.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/scores.cpp"
#include <hwy/foreach_target.h>

#include <array>

#include "cpu/kernels.h"
#include "cpu/link-inl.h"
#include "cpu/row_reader-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

/// The margins, less the intercept, and the squared norms of four standardised rows.
template <class T>
HWY_INLINE void measure_four(const T* const (&x)[4], const CurvatureRequest& request,
                             double* margins, double* norms) {
  constexpr Index kLanes = hn::MaxLanes(Doubles());
  const Doubles d;
  const Index features = std::ssize(request.shift);
  if (features < kLanes) {
    for (Index s = 0; s < 4; ++s) {
      margins[s] = norms[s] = 0;
      for (Index j = 0; j < features; ++j) {
        const double value = x[s][j] - request.shift[j];
        margins[s] += value * request.coefficients[j];
        norms[s] += value * request.scale[j] * value * request.scale[j];
      }
    }
    return;
  }

  hn::Vec<Doubles> margin[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  hn::Vec<Doubles> norm[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  // The last vector ends with the row, and its lanes that were already counted get no weight.
  const auto add = [&](Index j, Index counted) HWY_ATTR {
    const auto weight =
        hn::IfThenZeroElse(hn::FirstN(d, counted), hn::LoadU(d, &request.coefficients[j]));
    const auto scale = hn::IfThenZeroElse(hn::FirstN(d, counted), hn::LoadU(d, &request.scale[j]));
    const auto shift = hn::LoadU(d, &request.shift[j]);
    for (Index s = 0; s < 4; ++s) {
      stream_in(x[s] + j + 1536 / sizeof(T));
      const auto value = hn::Sub(load_widened(d, x[s] + j), shift);
      const auto scaled = hn::Mul(value, scale);
      margin[s] = hn::MulAdd(value, weight, margin[s]);
      norm[s] = hn::MulAdd(scaled, scaled, norm[s]);
    }
  };
  Index j = 0;
  for (; j + kLanes <= features; j += kLanes) add(j, 0);
  if (j < features) add(features - kLanes, j + kLanes - features);
  store_four_sums(d, margin, margins);
  store_four_sums(d, norm, norms);
}

template <class T>
void write_scores_of(const Problem& problem, const CurvatureRequest& request,
                     const SampleDraw& draw, RowRange windows, float* scores) {
  constexpr Index kAhead = 4;
  const T* labels = static_cast<const T*>(problem.labels);
  const Index last = problem.x.rows - 1;
  const auto row_in = [&](Index window) { return draw.window == 1 ? window : draw.row_in(window); };
  if (!request.scores_need_rows()) {
    const double by_label[2] = {row_importance(request.loss, request.coefficients.back(), 0),
                                row_importance(request.loss, request.coefficients.back(), 1)};
    for (Index window = windows.first; window < windows.first + windows.count; ++window) {
      const Index i = row_in(window);
      scores[window] =
          i > last ? 0 : static_cast<float>(problem.weight_of<T>(i) * by_label[labels[i] == 1]);
    }
    return;
  }

  // Each quarter of the windows is a stream. The last may run over, and those scores are dropped.
  const Index quarter = divide_up(windows.count, 4);
  const Index size = round_up(4 * quarter, hn::MaxLanes(Doubles()));
  std::vector<double> margins(size);
  std::vector<double> norms(size);
  std::vector<Index> rows(size);
  std::vector readers(4, RowReader<T>(problem.x, draw.window <= 8));
  for (Index g = 0; g < quarter; ++g) {
    const T* x[4];
    for (Index s = 0; s < 4; ++s) {
      const Index window = windows.first + s * quarter + g;
      if (draw.window > 1) readers[s].prefetch(std::min(row_in(window + kAhead), last));
      rows[4 * g + s] = row_in(window);
      x[s] = readers[s][std::min(rows[4 * g + s], last)];
    }
    measure_four(x, request, &margins[4 * g], &norms[4 * g]);
  }

  // |error| = sigmoid(m), where m is the margin towards the wrong class.
  for (Index at = 0; at < size; ++at)
    margins[at] =
        (margins[at] + request.coefficients.back()) * (1 - 2 * labels[std::min(rows[at], last)]);
  const Doubles d;
  const auto one = hn::Set(d, 1.0);
  for (Index at = 0; at < size && request.loss == Loss::logistic; at += hn::MaxLanes(d)) {
    const auto wrong = hn::LoadU(d, &margins[at]);
    const auto tail = exp_of_minus(d, hn::Abs(wrong));
    hn::StoreU(hn::Div(hn::IfThenElse(hn::Lt(wrong, hn::Zero(d)), tail, one), hn::Add(one, tail)),
               d, &margins[at]);
  }
  for (Index s = 0; s < 4; ++s) {
    for (Index g = 0; g < std::min(quarter, windows.count - s * quarter); ++g) {
      const Index at = 4 * g + s;
      const double importance = request.loss == Loss::logistic ? margins[at] : 1;
      scores[windows.first + s * quarter + g] =
          rows[at] > last
              ? 0
              : static_cast<float>(problem.weight_of<T>(rows[at]) * (1 + norms[at]) * importance);
    }
  }
}

void write_scores(const Problem& problem, const CurvatureRequest& request, const SampleDraw& draw,
                  RowRange windows, float* scores) {
  with_type(problem.x.precision, [&](auto zero) {
    write_scores_of<decltype(zero)>(problem, request, draw, windows, scores);
  });
}

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fastlogit::cpu {

HWY_EXPORT(write_scores);
void write_scores(const Problem& problem, const CurvatureRequest& request, const SampleDraw& draw,
                  RowRange windows, float* scores) {
  HWY_DYNAMIC_DISPATCH(write_scores)(problem, request, draw, windows, scores);
}

}  // namespace fastlogit::cpu
#endif
