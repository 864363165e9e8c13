// From cells to features, for training and prediction alike.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fastlogit/dataset.h"

namespace fastlogit {

/// One input, and where its cells are.
struct EncodedColumn {
  const InputColumn* input = nullptr;
  Index slot = 0;
  std::vector<int> level_of_code;  ///< -1 for a level that the input does not have.
};

std::vector<std::string> feature_names(const std::vector<InputColumn>& inputs);

/// The model's inputs, spelt out if they are simply its features.
std::vector<InputColumn> inputs_of(const Model& model);

/// Whether so few features of a row are not 0 that a sparse matrix is the better form.
bool is_mostly_zero(const std::vector<InputColumn>& inputs);

/// Sets the matrix of `data`, in the precision of `cells`. `done(first, count)` is told of rows
/// that will not be read again.
void encode(const MatrixView& cells, const std::vector<EncodedColumn>& columns, bool sparse,
            int threads, const std::function<void(Index, Index)>& done, Dataset& data);

}  // namespace fastlogit
