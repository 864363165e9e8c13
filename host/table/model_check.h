#pragma once

#include <span>

#include "fastlogit/model.h"

namespace fastlogit {

/// Throws InputError, naming the field, unless the model's parts are finite and fit together.
void check_model(const Model& model);

/// The same for all but its coefficients.
void check_encoding(const Model& model);

/// The model as a Backend takes it: for each row, the weights and then the intercept.
std::vector<double> flat_coefficients(const Model& model);

/// The reverse, for a model that has its features.
void set_coefficients(Model& model, std::span<const double> flat);

/// The rows of coefficients that these classes take.
inline Index models_for(const std::vector<std::string>& classes) {
  return classes.size() > 2 ? std::ssize(classes) : 1;
}

/// Each feature's index, for a model that was trained on a LIBSVM file.
std::vector<Index> libsvm_indices(const Model& model);

}  // namespace fastlogit
