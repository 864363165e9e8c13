#include "table/weights.h"

#include <cmath>
#include <format>

#include "core/arithmetic.h"
#include "core/budget.h"
#include "core/buffer.h"
#include "core/number_text.h"
#include "core/threads.h"
#include "table/levels.h"

namespace fastlogit {

namespace {

template <class PlaceOf>
void require_weight(double weight, Precision precision, const PlaceOf& place) {
  // A weight multiplies values that may themselves be near the root of the largest float.
  const double limit = precision == Precision::float32 ? 1e15 : 1e100;
  if (weight >= 0 && weight <= limit) return;
  throw place().error(std::isnan(weight) ? "the weight is missing"
                      : weight < 0 ? std::format("the weight {} is negative", format_number(weight))
                                   : std::format("the weight {} is above the limit of {:g}",
                                                 format_number(weight), limit));
}

}  // namespace

std::vector<double> weights_in(const Block& block, Index slot, Precision precision) {
  const MatrixView column = block.slots(slot, 1);
  std::vector<double> weights(block.rows());
  for (Index row = 0; row < block.rows(); ++row) {
    weights[row] = column.at(row, 0);
    require_weight(weights[row], precision, [&] { return block.place(row, slot); });
  }
  return weights;
}

void set_weights(Dataset& data, const MatrixView& column, const Origin& origin) {
  with_type(data.x.precision, [&]<class T>(T /*zero*/) {
    const auto weights = data_array<T>(column.rows);
    parallel_for_rows(column.rows, 1 << 16, default_threads(), [&](Index first, Index count) {
      const Index step = column.offset(1, 0);
      for (Index row = first; row < first + count; ++row) {
        const double weight = column.element(row * step);
        require_weight(weight, precision_of<T>, [&] {
          return place_of({.origin = &origin, .line = data.first_row + row + 1}, 0);
        });
        weights[row] = static_cast<T>(weight);
      }
    });
    data.weights = weights.get();
    data.storage.push_back(weights);
  });
}

}  // namespace fastlogit
