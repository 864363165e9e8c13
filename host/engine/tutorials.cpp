#include "engine/tutorials.h"

#include "core/arithmetic.h"
#include "core/row_sample.h"

namespace fastlogit {

Dataset watermelons() {
  static constexpr std::array kFeatures = {
      0.697, 0.460, 0.774, 0.367, 0.634, 0.264, 0.608, 0.318, 0.556, 0.215, 0.403, 0.237,
      0.481, 0.149, 0.437, 0.211, 0.666, 0.091, 0.243, 0.267, 0.245, 0.057, 0.343, 0.099,
      0.639, 0.161, 0.657, 0.198, 0.360, 0.370, 0.593, 0.042, 0.719, 0.103};
  static constexpr std::array<double, 17> kGood = {1, 1, 1, 1, 1, 1, 1, 1, 0,
                                                   0, 0, 0, 0, 0, 0, 0, 0};
  return Dataset::borrow(MatrixView::of(kFeatures.data(), kGood.size(), 2),
                         MatrixView::of(kGood.data(), kGood.size(), 1));
}

Dataset recast(const Dataset& data, Precision precision, Loss loss) {
  const MatrixView& x = data.x;
  return with_type(precision, [&]<class T>(T /*zero*/) {
    const auto copy = std::make_shared<std::vector<T>>();
    for (Index i = 0; i < x.rows; ++i) {
      for (Index j = 0; j < x.columns; ++j) copy->push_back(static_cast<T>(x.at(i, j)));
    }
    Dataset recast = Dataset::borrow(MatrixView::of(copy->data(), x.rows, x.columns),
                                     as_column({x}, data.labels), loss);
    recast.storage.push_back(copy);
    return recast;
  });
}

}  // namespace fastlogit
