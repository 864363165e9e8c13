// One row's loss and its derivative, for scalar code on the host and for GPU kernels.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/portable.h"
#include "fastlogit/loss.h"
#include "fastlogit/matrix.h"

namespace fastlogit {

/// 1 / (1 + exp(-z)), with full relative accuracy in the lower tail and no overflow.
template <class T>
FASTLOGIT_PORTABLE T sigmoid(T z) {
  const T tail = std::exp(-std::fabs(z));
  return (z >= 0 ? T{1} : tail) / (1 + tail);
}

/// The derivative of the loss by the margin: prediction minus label.
template <class T>
FASTLOGIT_PORTABLE T row_error(Loss loss, T margin, T label) {
  if (loss == Loss::squared) return margin - label;
  // sigmoid(z) - 1 = -sigmoid(-z), which does not cancel.
  const T sign = 1 - 2 * label;
  return sign * sigmoid(sign * margin);
}

template <class T>
FASTLOGIT_PORTABLE T row_loss(Loss loss, T margin, T label) {
  if (loss == Loss::squared) return (margin - label) * (margin - label) / 2;
  // log(1 + exp(m)) = max(m, 0) + log1p(exp(-|m|)), where m is the margin towards the wrong class.
  const T wrong = (1 - 2 * label) * margin;
  return (wrong > 0 ? wrong : T{0}) + std::log1p(std::exp(-std::fabs(wrong)));
}

/// Turns a row's margins, `step` apart, into its weighted errors, and returns its weighted loss.
/// With three or more classes that is softmax, where the label's own term is kept apart from the
/// others, so that neither the loss nor the error cancels when it is nearly all.
template <class T>
FASTLOGIT_PORTABLE T margins_to_errors(Loss loss, Index classes, T label, T weight, T* values,
                                       Index step) {
  T top = values[0];
  if (classes == 1) {
    values[0] = weight * row_error(loss, top, label);
    return weight * row_loss(loss, top, label);
  }
  const auto mine = static_cast<Index>(label);
  for (Index k = 1; k < classes; ++k) top = values[k * step] > top ? values[k * step] : top;
  const T behind = top - values[mine * step];
  T others = 0;
  for (Index k = 0; k < classes; ++k) {
    values[k * step] = std::exp(values[k * step] - top);
    if (k != mine) others += values[k * step];
  }
  const T own = values[mine * step];
  values[mine * step] = -others;
  const T factor = weight / (own + others);
  for (Index k = 0; k < classes; ++k) values[k * step] *= factor;
  return weight * (behind + std::log1p(others + (own - 1)));
}

inline double log_odds(double chance) { return std::log(chance / (1 - chance)); }

/// Writes each class's chance, and returns the likeliest class. `chances` may be `margins`.
inline Index softmax(const double* margins, Index classes, double* chances) {
  const Index best = std::max_element(margins, margins + classes) - margins;
  const double top = margins[best];
  double sum = 0;
  for (Index k = 0; k < classes; ++k) sum += chances[k] = std::exp(margins[k] - top);
  for (Index k = 0; k < classes; ++k) chances[k] /= sum;
  return best;
}

/// The second derivative of the loss by the margin.
FASTLOGIT_PORTABLE inline double row_curvature(Loss loss, double margin) {
  if (loss == Loss::squared) return 1;
  const double tail = std::exp(-std::fabs(margin));
  return tail / ((1 + tail) * (1 + tail));
}

/// The largest second derivative of the loss by the margin.
constexpr double largest_curvature(Loss loss, Index classes) {
  return loss == Loss::squared ? 1 : classes == 1 ? 0.25 : 0.5;
}

}  // namespace fastlogit
