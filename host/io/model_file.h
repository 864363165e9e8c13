#pragma once

#include <string>

#include "fastlogit/model.h"

namespace fastlogit {

/// The contents of the model's file.
std::string serialize_model(const Model& model);

}  // namespace fastlogit
