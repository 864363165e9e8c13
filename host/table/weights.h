#pragma once

#include "table/block.h"

namespace fastlogit {

/// These throw InputError unless each weight is finite and not negative.
std::vector<double> weights_in(const Block& block, Index slot, Precision precision);

/// Sets the row weights of `data` from one column of numbers, the origin's only slot.
void set_weights(Dataset& data, const MatrixView& column, const Origin& origin);

}  // namespace fastlogit
