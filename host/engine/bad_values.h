// Refuses values that no fit or prediction can use, by name.
#pragma once

#include <span>

#include "core/backend.h"
#include "fastlogit/dataset.h"
#include "fastlogit/error.h"

namespace fastlogit {

/// Runs `work`. If it meets a NaN or an infinity, the error names the file and the file's column.
template <class Work>
auto naming_bad_values(const Dataset& data, const Work& work) {
  try {
    return work();
  } catch (const NonFiniteValue& bad) {
    // Only a matrix that is used as it is can hold such a value, and there each input is a feature.
    const std::vector<InputColumn>& inputs = data.table.inputs;
    const NonFiniteValue in_file(data.first_row + bad.row, std::ssize(inputs) == data.x.columns
                                                               ? inputs[bad.column].position
                                                               : bad.column);
    throw InputError(data.source + ": " + in_file.what());
  }
}

/// Throws InputError, on every process, if any has a NaN or an infinity.
void require_finite(const Dataset& data);

/// Throws InputError for such a value, or for a column whose squares or weight would overflow.
/// `max_c` is the fit's weakest penalty, and is infinite if there is none.
void require_usable_columns(const Dataset& data, std::span<const ColumnSummary> columns,
                            double max_c);

}  // namespace fastlogit
