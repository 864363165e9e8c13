// Margins in float64, in one read of dense rows for all the models; and probabilities from them.
#include <algorithm>
#include <vector>

#include "core/arithmetic.h"
#include "cpu/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/margins.cpp"
#include <hwy/foreach_target.h>
// These come after foreach_target.h, once for each instruction set.
#include <hwy/highway.h>

#include "cpu/link-inl.h"
#include "cpu/widen-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

using Wide = hn::ScalableTag<double>;
constexpr Index kWide = hn::MaxLanes(Wide());

/// Four rows, `apart` elements from each other, times `kModels` models that are `pitch` apart. A
/// row's last vector overlaps the one before it, and a model has zeros where it does.
template <int kModels, class T>
HWY_INLINE void four_rows(const T* x, Index apart, Index features, const double* models,
                          Index pitch, bool fetch, double (*sums)[4]) {
  const Wide d;
  hn::Vec<Wide> margin[kModels][4];
  for (auto& model : margin) {
    for (auto& sum : model) sum = hn::Zero(d);
  }
  for (Index at = 0; at < pitch; at += kWide) {
    const T* column = x + std::min(at, features - kWide);
    for (Index s = 0; s < 4; ++s) {
      if (fetch) stream_in(column + s * apart + 1024 / sizeof(T));
      const auto value = load_widened(d, column + s * apart);
      for (Index k = 0; k < kModels; ++k)
        margin[k][s] = hn::MulAdd(value, hn::Load(d, models + k * pitch + at), margin[k][s]);
    }
  }
  for (Index k = 0; k < kModels; ++k) store_four_sums(d, margin[k], sums[k]);
}

template <class T>
void margins_by_row(const MatrixView& x, std::span<const double> models, double* out) {
  constexpr Index kTogether = kWide == 8 ? 4 : 2;  // Their sums fill half of the registers.
  const Index size = x.columns + 1;
  const Index count = std::ssize(models) / size;
  const Index pitch = round_up(x.columns, kWide);
  const Buffer<double> packed(count * pitch);
  for (Index k = 0; k < count; ++k) {
    const double* model = &models[k * size];
    double* tail = std::copy_n(model, pitch - kWide, &packed[k * pitch]);
    std::copy(model + pitch - kWide, model + x.columns, std::fill_n(tail, pitch - x.columns, 0.0));
  }

  const auto write = [&](Index row, Index apart) HWY_ATTR {
    const T* first = static_cast<const T*>(x.data) + row * x.stride;
    double sums[kTogether][4];
    for (Index k = 0; k < count;) {
      const Index together = count - k >= kTogether ? kTogether : 1;
      if (together == 1) {
        four_rows<1>(first, apart * x.stride, x.columns, &packed[k * pitch], pitch, k == 0, sums);
      } else {
        four_rows<kTogether>(first, apart * x.stride, x.columns, &packed[k * pitch], pitch, k == 0,
                             sums);
      }
      for (Index done = 0; done < together; ++done, ++k) {
        for (Index s = 0; s < 4; ++s)
          out[(row + s * apart) * count + k] = sums[done][s] + models[k * size + x.columns];
      }
    }
  };
  for (Index row = 0; row < x.rows / 4; ++row) write(row, x.rows / 4);
  for (Index row = x.rows / 4 * 4; row < x.rows; ++row) write(row, 0);
}

/// For columns, and for rows that do not fill a vector. Each sum runs from the first column to the
/// last.
template <class T>
void margins_by_column(const MatrixView& x, std::span<const double> models, double* out) {
  constexpr Index kColumns = 8;  // Few enough that the hardware prefetches each.
  const Index size = x.columns + 1;
  const Index count = std::ssize(models) / size;
  const Index tile_rows =
      std::min(x.rows, std::clamp<Index>(round_up(16384 / count, 16), 64, 4096));
  std::vector<double> tile(count * tile_rows);
  std::vector<T> turned(x.layout == Layout::row_major ? x.columns * tile_rows : 0);
  for (Index first = 0; first < x.rows; first += tile_rows) {
    const Index rows = std::min(tile_rows, x.rows - first);
    const T* values = static_cast<const T*>(x.data) + x.offset(first, 0);
    for (Index j = 0; j < x.columns && !turned.empty(); ++j) {
      for (Index i = 0; i < rows; ++i) turned[j * tile_rows + i] = values[i * x.stride + j];
    }
    if (!turned.empty()) values = turned.data();
    const Index stride = turned.empty() ? x.stride : tile_rows;

    for (Index k = 0; k < count; ++k)
      std::fill_n(&tile[k * tile_rows], rows, models[k * size + x.columns]);
    const auto add = [&]<Index kCount>(Index j) HWY_ATTR {
      for (Index k = 0; k < count; ++k) {
        double weights[kCount];
        std::copy_n(&models[k * size + j], kCount, weights);
        double* sums = &tile[k * tile_rows];
        const T* column = values + j * stride;
        for_each_vector(Wide(), rows, [&](auto d, Index i) HWY_ATTR {
          auto sum = hn::LoadU(d, sums + i);
          for (Index c = 0; c < kCount; ++c)
            sum = hn::MulAdd(load_widened(d, column + c * stride + i), hn::Set(d, weights[c]), sum);
          hn::StoreU(sum, d, sums + i);
        });
      }
    };
    Index j = 0;
    for (; j + kColumns <= x.columns; j += kColumns) add.template operator()<kColumns>(j);
    for (; j < x.columns; ++j) add.template operator()<1>(j);
    for (Index k = 0; k < count; ++k) {
      for (Index i = 0; i < rows; ++i) out[(first + i) * count + k] = tile[k * tile_rows + i];
    }
  }
}

void write_margins(const MatrixView& x, std::span<const double> models, RowRange rows,
                   double* out) {
  with_type(x.precision, [&]<class T>(T /*zero*/) {
    const auto write = x.layout == Layout::row_major && x.columns >= kWide ? margins_by_row<T>
                                                                           : margins_by_column<T>;
    write(x.slice(rows.first, rows.count), models,
          out + rows.first * (std::ssize(models) / (x.columns + 1)));
  });
}

/// Sets each value, which is at most 0, to its exponential. `values` must reach to a whole vector.
HWY_INLINE void exponentiate(double* values, Index count) {
  const Wide d;
  for (Index i = 0; i < count; i += kWide)
    hn::StoreU(exp_of_minus(d, hn::Neg(hn::LoadU(d, values + i))), d, values + i);
}

void write_probabilities(const double* margins, Index rows, Index classes, double* out) {
  const Index models = classes > 2 ? classes : 1;
  const Index run = std::min(rows, divide_up(1024, models));
  std::vector<double> powers(run * models + kWide);
  for (Index first = 0; first < rows; first += run, margins += run * models, out += run * classes) {
    const Index count = std::min(run, rows - first);
    if (models == 1) {
      // Both chances come from exp(-|z|), so that the smaller keeps its relative accuracy.
      for (Index i = 0; i < count; ++i) powers[i] = -std::abs(margins[i]);
      exponentiate(powers.data(), count);
      for_each_vector(Wide(), count, [&](auto d, Index i) HWY_ATTR {
        const auto tail = hn::LoadU(d, &powers[i]);
        const auto high = hn::Div(hn::Set(d, 1.0), hn::Add(hn::Set(d, 1.0), tail));
        const auto low = hn::Mul(tail, high);
        const auto positive = hn::Gt(hn::LoadU(d, margins + i), hn::Zero(d));
        hn::StoreInterleaved2(hn::IfThenElse(positive, low, high),
                              hn::IfThenElse(positive, high, low), d, out + 2 * i);
      });
      continue;
    }
    for (Index at = 0; at < count * models; at += models) {
      double top = margins[at];
      for_each_vector(Wide(), models, [&](auto d, Index k) HWY_ATTR {
        top = std::max(top, hn::GetLane(hn::MaxOfLanes(d, hn::LoadU(d, margins + at + k))));
      });
      for (Index k = 0; k < models; ++k) powers[at + k] = margins[at + k] - top;
    }
    exponentiate(powers.data(), count * models);
    for (Index at = 0; at < count * models; at += models) {
      double sum = 0;
      for_each_vector(Wide(), models, [&](auto d, Index k) HWY_ATTR {
        sum += sum_of_lanes(d, hn::LoadU(d, &powers[at + k]));
      });
      for_each_vector(Wide(), models, [&](auto d, Index k) HWY_ATTR {
        hn::StoreU(hn::Mul(hn::LoadU(d, &powers[at + k]), hn::Set(d, 1 / sum)), d, out + at + k);
      });
    }
  }
}

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fastlogit::cpu {

HWY_EXPORT(write_margins);
void write_margins(const MatrixView& x, std::span<const double> coefficients, RowRange rows,
                   double* out) {
  HWY_DYNAMIC_DISPATCH(write_margins)(x, coefficients, rows, out);
}

HWY_EXPORT(write_probabilities);
void write_probabilities(const double* margins, Index rows, Index classes, double* out) {
  HWY_DYNAMIC_DISPATCH(write_probabilities)(margins, rows, classes, out);
}

}  // namespace fastlogit::cpu
#endif
