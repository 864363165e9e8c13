#pragma once

#include "kernels/kernels.h"
#include "runtime/arrays.h"

namespace fastlogit::gpu {

struct DataShape {
  Index rows = 0;
  Index features = 0;
  bool labelled = true;
  bool weighted = false;
  bool folded = false;
  const void* borrowed =
      nullptr;  ///< A matrix that is already on the device, as the kernels want it.

  static DataShape of(const Problem& problem) {
    const MatrixView& x = problem.x;
    const bool as_wanted = x.gpu && x.layout == Layout::row_major && x.stride == x.columns &&
                           x.columns * bytes_of(x.precision) % kVectorBytes == 0 &&
                           reinterpret_cast<std::uintptr_t>(x.data) % kVectorBytes == 0;
    return {x.rows,
            x.columns,
            problem.labels != nullptr,
            problem.row_weights != nullptr,
            problem.folds != nullptr,
            as_wanted ? x.data : nullptr};
  }
};

/// A problem's arrays on the device, laid out as DeviceRows describes.
template <class T>
struct Resident {
  explicit Resident(const DataShape& data_shape)
      : shape(data_shape),
        x(shape.borrowed != nullptr ? 0 : shape.rows * pitch_of(shape)),
        labels(shape.labelled ? shape.rows : 0),
        weights(shape.weighted ? shape.rows : 0),
        folds(shape.folded ? shape.rows : 0) {}

  static Index pitch_of(const DataShape& of) {
    return DeviceRows<T>{.features = of.features}.pitch();
  }
  static Index bytes_of(const DataShape& of) {
    return of.rows *
           ((of.borrowed != nullptr ? 0 : pitch_of(of)) + of.labelled + of.weighted + of.folded) *
           Index{sizeof(T)};
  }

  [[nodiscard]] DeviceRows<T> rows() const {
    return {shape.borrowed != nullptr ? static_cast<const T*>(shape.borrowed) : x.data(),
            labels.data(),
            weights.data(),
            shape.rows,
            shape.features,
            folds.data()};
  }

  DataShape shape;
  DeviceArray<T> x;
  DeviceArray<T> labels;
  DeviceArray<T> weights;
  DeviceArray<T> folds;
};

/// Fills it with synthetic rows, from row number `first_row` on.
template <class T>
void fill_generated(const Resident<T>& to, SyntheticRecipe recipe, Index first_row,
                    const Stream& stream) {
  const DeviceArray<SyntheticColumn> columns(to.shape.features);
  stream.upload(columns.data(), recipe.columns, to.shape.features);
  recipe.columns = columns.data();
  const Index size = recipe.classes > 2 ? recipe.classes * (to.shape.features + 1) : 0;
  const DeviceArray<double> models(size);
  if (size > 0) stream.upload(models.data(), recipe.models, size);
  recipe.models = models.data();
  generate_rows(recipe, first_row, to.shape.rows, to.rows().pitch(), to.x.data(), to.labels.data(),
                stream);
}

}  // namespace fastlogit::gpu
