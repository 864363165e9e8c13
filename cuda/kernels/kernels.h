// The kernels' launchers, for T float and double. Every pointer is to device memory.
#pragma once

#include "core/backend.h"
#include "core/synthetic_row.h"
#include "kernels/tuning.h"
#include "runtime/stream.h"

namespace fastlogit::gpu {

template <class T>
inline constexpr int kVectorSize = kVectorBytes / sizeof(T);

/// Row-major, with each row padded by zeros to a whole number of vectors.
template <class T>
struct DeviceRows {
  const T* x = nullptr;
  const T* labels = nullptr;
  const T* weights = nullptr;  ///< Null means 1.
  Index rows = 0;
  Index features = 0;
  const T* folds = nullptr;

  [[nodiscard]] FASTLOGIT_PORTABLE Index vectors() const {
    return divide_up(features, kVectorSize<T>);
  }
  [[nodiscard]] FASTLOGIT_PORTABLE Index pitch() const { return vectors() * kVectorSize<T>; }

  [[nodiscard]] FASTLOGIT_PORTABLE DeviceRows slice(Index first, Index count) const {
    return {x ? x + first * pitch() : nullptr,
            labels ? labels + first : nullptr,
            weights ? weights + first : nullptr,
            count,
            features,
            folds ? folds + first : nullptr};
  }
};

/// The rows of a matrix, or the pieces of its columns. Without `starts` they are dense rows.
template <class T>
struct DeviceLines {
  const T* values = nullptr;
  const std::int32_t* indices = nullptr;
  const Index* starts = nullptr;
  Index count = 0;
  Index usual_length = 0;  ///< Exact, if they are dense.
  Index pitch = 0;

  [[nodiscard]] FASTLOGIT_PORTABLE Index start_of(Index line) const {
    return starts ? starts[line] : line * pitch;
  }
  [[nodiscard]] FASTLOGIT_PORTABLE Index length_of(Index line) const {
    return starts ? starts[line + 1] - starts[line] : usual_length;
  }
  [[nodiscard]] FASTLOGIT_PORTABLE Index column_of(Index start, Index element) const {
    return starts ? indices[start + element] : element;
  }
  /// Of sparse lines.
  [[nodiscard]] DeviceLines slice(Index first, Index lines) const {
    return {values, indices, starts + first, lines, usual_length};
  }
};

/// Coefficients of type C, padded by zeros as the rows are.
template <class C>
struct DeviceModels {
  Index count = 0;
  const C* weights = nullptr;  ///< One padded row for each model.
  const C* intercepts = nullptr;
  const C* shift = nullptr;  ///< Null means 0.
  const C* scale = nullptr;  ///< Only for a CurvatureRequest.
};

/// Each block's sums, laid out as PassSums::values, go to one row of `partials`. Not for softmax.
template <class T>
void single_pass(const DeviceRows<T>& data, const DeviceModels<T>& models, const PassRule& rule,
                 int vectors_per_lane, const RowGrid& grid, double* partials, const Stream& stream);

/// The fused Xw, sigmoid, error and loss, for the first of `models`. Writes each row's weighted
/// error, each block's (Σ error, Σ loss), and x - shift to `centred` unless that is null.
template <class T>
void row_errors(const DeviceRows<T>& data, const DeviceModels<T>& models, Loss loss,
                const RowGrid& grid, T* errors, T* centred, double* partials, const Stream& stream);

/// Writes rows × K margins.
template <class T>
void row_margins(const DeviceRows<T>& data, const DeviceModels<double>& models, const RowGrid& grid,
                 double* margins, const Stream& stream);

template <class T>
void centre_rows(const DeviceRows<T>& data, const T* shift, T* centred, const Stream& stream);

/// For each model a line of one value a row, and for each group of models a line of losses.
template <class C>
struct ModelLines {
  C* values = nullptr;
  C* losses = nullptr;
  Index pitch = 0;
  Index models = 0;
};

/// Turns margins into weighted errors, and writes the losses. `intercepts`, if not null, are added
/// first.
template <class T, class C>
void link_rows(const DeviceRows<T>& data, const PassRule& rule, const C* intercepts,
               const ModelLines<C>& lines, const Stream& stream);

struct TileSums {
  const double* gradients = nullptr;  ///< A line for each model.
  Index pitch = 0;
  Index features = 0;
  double* partials = nullptr;  ///< Room for 2 · kMostStripes values a model.
  bool first = true;           ///< The sums start from 0.
  /// If not null, feature j's gradient is the sum of the values from `starts[j]` up to `starts[j +
  /// 1]`.
  const Index* starts = nullptr;
};

/// Adds a tile's errors, losses and gradients to `sums`, which is laid out as PassSums::values.
template <class C>
void add_tile_sums(const ModelLines<C>& lines, Index rows, Index classes, const TileSums& tile,
                   double* sums, const Stream& stream);

struct DenseVectors {
  const double* values = nullptr;
  Index pitch = 0;
  Index count = 0;
  bool has_intercepts = false;  ///< Each vector's last value is added to its products.
};

struct ProductsOut {
  double* values = nullptr;
  Index line_step = 0;
  Index vector_step = 0;
};

/// The product of each sparse line with each vector.
template <class T>
void line_products(const DeviceLines<T>& lines, const DenseVectors& vectors, const ProductsOut& out,
                   const Stream& stream);

/// Writes sparse lines as dense rows.
template <class T>
void spread_lines(const DeviceLines<T>& lines, Index pitch, T* dense, const Stream& stream);

struct EpochArrays {
  const Index* order = nullptr;
  Index order_size = 0;
  double* models = nullptr;  ///< As a Backend takes them.
  double* errors = nullptr;  ///< Room for one batch.
};

/// One epoch, on one block: each step needs the one before it.
template <class T>
void stochastic_epoch(const DeviceRows<T>& data, const DeviceLines<T>& lines, const EpochRule& rule,
                      const EpochArrays& arrays, const Stream& stream);

/// For each of `grid.blocks` runs of rows, one row of `partials`: Σ(x - first row), Σ(x - first
/// row)², minima and maxima, each a padded row long.
template <class T>
void column_sums(const DeviceRows<T>& data, const RowGrid& grid, double* partials,
                 const Stream& stream);

/// Writes each row of the matrix whose Gram matrix is the Hessian: features + 1 values.
/// `curvatures`, if not null, replace the loss's.
template <class T, class C>
void gram_rows(const DeviceRows<T>& data, const DeviceModels<double>& model, Loss loss,
               const double* curvatures, const RowGrid& grid, C* out, Index out_pitch,
               const Stream& stream);

/// Adds the lower triangle of a square to `sums`, which start from 0 if this is the `first`.
template <class C>
void add_lower(const C* square, Index side, bool first, double* sums, const Stream& stream);

/// One score for each window of `draw`, which `grid` covers.
template <class T>
void row_scores(const DeviceRows<T>& data, const DeviceModels<double>& model, Loss loss,
                bool read_rows, const SampleDraw& draw, const RowGrid& grid, float* scores,
                const Stream& stream);

struct Selection {
  SampleDraw draw;
  const float* scores = nullptr;
  double rate = 0;
  const Index* windows = nullptr;  ///< Those kept, in order.
  Index count = 0;
};

/// `kept` must have room for every window. Waits for the stream.
Selection select_windows(const SampleDraw& draw, const float* scores, Index windows, Index* kept,
                         const Stream& stream);

template <class T>
void gather_rows(const DeviceRows<T>& data, const Selection& selection, T* x, T* labels, T* weights,
                 const Stream& stream);

/// The recipe's columns must be on the device. Waits for the stream.
template <class T>
void generate_rows(const SyntheticRecipe& recipe, Index first_row, Index rows, Index pitch, T* x,
                   T* labels, const Stream& stream);

/// Copies a dense matrix that is on the device into rows `pitch` apart, and pads them with zeros.
template <class T>
void pack_rows(const MatrixView& x, Index pitch, T* to, const Stream& stream);

/// Combines the `count` rows of `partials`, `stride` apart, into `width` values in a fixed order.
template <class T>
void combine_rows(Combine how, const T* partials, Index count, Index width, Index stride,
                  double* out, const Stream& stream);

}  // namespace fastlogit::gpu
