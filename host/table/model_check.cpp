#include "table/model_check.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/text.h"
#include "fastlogit/error.h"
#include "table/encoder.h"
#include "table/limits.h"

namespace fastlogit {
namespace {

void require(bool holds, const char* rule) {
  if (!holds) throw InputError(rule);
}

template <class Range, class Test>
bool all(const Range& range, const Test& test) {
  return std::ranges::all_of(range, test);
}

bool is_finite(double value) { return std::isfinite(value); }

bool are_distinct(std::vector<std::string_view> texts) {
  std::ranges::sort(texts);
  return std::adjacent_find(texts.begin(), texts.end()) == texts.end();
}

void check_table(const Model& model) {
  const TableShape& table = model.table;
  const auto inside = [&](Index column) { return column >= 0 && column < table.columns; };
  require(inside(table.label_column.value_or(0)), R"("label_column" must be inside the table)");
  require(is_utf8(table.label_name.value_or("")), R"("label_name" must be UTF-8 text)");
  if (table.index_base) {
    const std::vector<Index> indices = libsvm_indices(model);
    require(table.inputs.empty() && (*table.index_base == 0 || *table.index_base == 1) &&
                indices[0] >= table.index_base && indices.back() <= kLargestIndex &&
                std::adjacent_find(indices.begin(), indices.end(), std::greater_equal()) ==
                    indices.end(),
            R"(with an "index_base" of 0 or 1, "features" must be rising indices)");
  }
  if (table.inputs.empty()) {
    const Index features = std::ssize(model.features);
    require(features <= table.label_column.value_or(table.columns),
            R"("table" must give each feature a column inside the table, apart from the label's)");
    return;
  }
  std::vector<Index> positions;
  for (const InputColumn& input : table.inputs) {
    require(inside(input.position) && input.position != table.label_column,
            R"("table" must give each input a column inside the table, apart from the label's)");
    require(is_finite(input.mean.value_or(0)) && (input.is_category() || !input.baseline) &&
                is_utf8(input.name) && all(input.levels, is_utf8) &&
                are_distinct({input.levels.begin(), input.levels.end()}),
            R"(each of "inputs" must have a finite mean, or distinct levels)");
    positions.push_back(input.position);
  }
  std::ranges::sort(positions);
  require(std::adjacent_find(positions.begin(), positions.end()) == positions.end(),
          R"("inputs" must each have a column of their own)");
  require(feature_names(table.inputs) == model.features, R"("inputs" must make the "features")");
}

void check_names(const Model& model) {
  require(!model.features.empty(), R"("features" is empty)");
  require(
      model.loss == Loss::squared
          ? model.classes.empty()
          : model.classes.size() >= 2 && are_distinct({model.classes.begin(), model.classes.end()}),
      R"("classes" must hold two or more for the logistic loss, and none for the squared)");
  require(all(model.classes, is_utf8) && all(model.features, is_utf8),
          R"("classes" and "features" must be UTF-8 text)");
}

}  // namespace

void check_encoding(const Model& model) {
  check_names(model);
  check_table(model);
}

void check_model(const Model& model) {
  check_names(model);
  const std::size_t features = model.features.size();
  const std::size_t rows = models_for(model.classes);
  require(
      model.coefficients.size() == rows &&
          all(model.coefficients, [&](const auto& row) { return row.size() == features; }),
      R"("coefficients" must be one row, or one for each of three or more classes, with a number for each feature)");
  require(model.intercepts.size() == rows,
          R"("intercepts" must hold one number for each row of coefficients)");
  require(all(flat_coefficients(model), is_finite),
          R"("coefficients" and "intercepts" must be finite)");
  check_table(model);
}

std::vector<double> flat_coefficients(const Model& model) {
  std::vector<double> flat;
  for (std::size_t k = 0; k < model.intercepts.size(); ++k) {
    flat.insert(flat.end(), model.coefficients[k].begin(), model.coefficients[k].end());
    flat.push_back(model.intercepts[k]);
  }
  return flat;
}

void set_coefficients(Model& model, std::span<const double> flat) {
  const std::size_t features = model.features.size();
  for (; !flat.empty(); flat = flat.subspan(features + 1)) {
    model.coefficients.emplace_back(flat.begin(), flat.begin() + features);
    model.intercepts.push_back(flat[features]);
  }
}

std::vector<Index> libsvm_indices(const Model& model) {
  std::vector<Index> indices(model.features.size(), -1);
  for (std::size_t j = 0; j < indices.size(); ++j) {
    const std::string& name = model.features[j];
    std::from_chars(name.data(), name.data() + name.size(), indices[j]);
  }
  return indices;
}

}  // namespace fastlogit
