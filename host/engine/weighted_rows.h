#pragma once

#include "fastlogit/train.h"

namespace fastlogit {

/// The data as a fit should see it: its row weights times the class weights, and without the rows,
/// and so the classes, that have no weight. Nothing if that is the data as it is.
std::optional<Dataset> with_final_weights(const Dataset& data, const TrainOptions& options);

}  // namespace fastlogit
