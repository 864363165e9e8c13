#include <algorithm>
#include <format>
#include <numeric>

#include "core/arithmetic.h"
#include "core/buffer.h"
#include "core/number_text.h"
#include "core/row_loss.h"
#include "core/threads.h"
#include "fastlogit/error.h"
#include "table/limits.h"
#include "table/model_check.h"
#include "table/origin.h"
#include "table/synthetic_plan.h"

namespace fastlogit {
namespace {

template <class T>
void require_within(const char* option, T value, T least, T most) {
  if (!(value >= least && value <= most)) {
    throw InputError(std::format("{} {}: must be from {} to {}", option, format_number(value),
                                 format_number(least), format_number(most)));
  }
}

void validate(const SyntheticOptions& options, Shard shard) {
  require_within<Index>("--rows", options.rows, options.sorted ? 2 : 1, Index{1} << 38);
  require_within<Index>("--features", options.features, 1,
                        Index{1} << (options.nonzeros > 0 ? 26 : 20));
  require_within<Index>("--nonzeros", options.nonzeros, 0,
                        std::min<Index>(options.features / 2, 4096));
  require_within<Index>("--classes", options.classes, 2,
                        std::min(kMostClasses, (Index{1} << 28) / options.features));
  if ((options.classes > 2 || options.nonzeros > 0) &&
      (options.sorted || options.positive_share != 0.5)) {
    throw InputError("--sorted and --positive-share are for dense data with two classes");
  }
  if (options.nonzeros > 0 &&
      (options.correlation != 0 || options.offset != 0 || options.levels > 0 || options.tails)) {
    throw InputError("--correlation, --offset, --levels and --tails are for dense data");
  }
  require_within("--signal", options.signal, 0.0, 100.0);
  require_within("--correlation", options.correlation, -0.9999, 0.9999);
  require_within("--scale-min", options.scale_min, 1e-9, 1e9);
  require_within("--scale-max", options.scale_max, options.scale_min, 1e9);
  require_within("--offset", options.offset, 0.0, 1e6);
  require_within("--positive-share", options.positive_share, 1e-5, 1 - 1e-5);
  require_within<Index>("--levels", options.levels, 0, options.features);
  require_within("--tails", options.tails.value_or(3), 3, 100);
  require_within<Index>("--shards", shard.count, 1, std::min<Index>(options.rows, 1 << 20));
  require_within<Index>("--shard", shard.index, 0, shard.count - 1);
}

std::vector<SyntheticColumn> draw_columns(const SyntheticOptions& options, Index model = 0) {
  const Index numeric = options.features - options.levels;
  std::vector<SyntheticColumn> columns(options.features);
  Normals random(options.seed, RandomUse::synthetic_plan, 2 * model, 0);
  double variance = 0;  // Of Σ weight·value, where values j and k correlate as ρ^|j - k|.
  double carried = 0;
  for (Index j = 0; j < options.features; ++j) {
    SyntheticColumn& column = columns[j];
    column.weight = random.next();
    const double place = random.uniform();
    if (j >= numeric) continue;
    const double along =
        static_cast<double>(j) / static_cast<double>(std::max<Index>(numeric - 1, 1));
    column.scale = options.scale_min * std::pow(options.scale_max / options.scale_min, along);
    column.mean = options.offset * column.scale * (2 * place - 1);
    variance += column.weight * (column.weight + 2 * carried);
    carried = options.correlation * (carried + column.weight);
  }
  if (options.nonzeros > 0) variance = static_cast<double>(options.nonzeros);
  // The log-odds between two classes of a softmax are a difference of two margins.
  if (options.classes > 2) variance *= 2;
  for (Index j = 0; j < numeric; ++j) columns[j].weight *= options.signal / std::sqrt(variance);
  return columns;
}

std::vector<std::string> numbers_from(Index first, Index count) {
  std::vector<std::string> names(count);
  for (std::string& name : names) name = std::to_string(first++);
  return names;
}

/// The intercept at which the mean probability is `share`, by bisection on simulated margins.
double intercept_for(double share, const SyntheticRecipe& recipe, double signal) {
  constexpr int kDraws = 1 << 14;
  Normals random(recipe.seed, RandomUse::synthetic_plan, 1, 0);
  std::vector<double> margins;
  for (int draw = 0; draw < kDraws; ++draw) {
    const double spread = recipe.numeric > 0 ? signal * draw_spread(recipe.tails, random) : 0;
    const double numeric = spread * random.next();
    const double level =
        recipe.levels > 0
            ? recipe.columns[recipe.numeric + draw_level(recipe.levels, random)].weight
            : 0;
    margins.insert(margins.end(), {level + numeric, level - numeric});
  }
  double middle = 0;
  for (int exponent = 9; exponent >= -9; --exponent) {
    const double step = std::ldexp(1, exponent);
    double sum = 0;
    for (const double margin : margins) sum += sigmoid(margin + middle);
    middle += sum < share * 2 * kDraws ? step : -step;
  }
  return middle;
}

}  // namespace

SyntheticPlan::SyntheticPlan(const SyntheticOptions& options, Shard shard) {
  validate(options, shard);
  columns_ = draw_columns(options);
  recipe_ = {.seed = options.seed,
             .numeric = options.features - options.levels,
             .levels = options.levels,
             .columns = columns_.data(),
             .correlation = options.correlation,
             .fresh = std::sqrt(1 - options.correlation * options.correlation),
             .tails = options.tails.value_or(0)};
  if (options.classes == 2 && options.nonzeros == 0)
    recipe_.intercept = intercept_for(options.positive_share, recipe_, options.signal);
  add_model(columns_, recipe_.intercept);
  for (Index k = 1; k < options.classes && options.classes > 2; ++k)
    add_model(draw_columns(options, k), 0);
  recipe_.classes = options.classes;
  recipe_.models = models_.data();
  nonzeros_ = options.nonzeros;
  for (scatter_ = options.features * 5 / 8; std::gcd(scatter_, options.features) != 1;) ++scatter_;
  if (options.sorted) {
    const double negatives = static_cast<double>(options.rows) * (1 - options.positive_share);
    recipe_.first_positive = std::clamp<Index>(std::llround(negatives), 1, options.rows - 1);
  }
  first_row_ = shard.first_of(options.rows);
  rows_ = shard.end_of(options.rows) - first_row_;
}

void SyntheticPlan::add_model(std::span<const SyntheticColumn> columns, double intercept) {
  for (std::size_t j = 0; j < columns.size(); ++j) {
    models_.push_back(columns[j].weight / columns_[j].scale);
    intercept -= columns_[j].mean * models_.back();
  }
  models_.push_back(intercept);
}

// The column of rank r comes in proportion to 1 / r, and ranks are scattered over the columns.
template <class T>
T SyntheticPlan::make_sparse_row(Index row, T* values, std::int32_t* indices) const {
  Normals random(recipe_.seed, RandomUse::synthetic_row, row, 0);
  const double span = std::log(static_cast<double>(recipe_.numeric + 1));
  for (std::int32_t* end = indices; end < indices + nonzeros_;) {
    const auto rank = static_cast<Index>(std::exp(span * random.uniform())) - 1;
    const auto column = static_cast<std::int32_t>(rank * scatter_ % recipe_.numeric);
    std::int32_t* place = std::lower_bound(indices, end, column);
    if (place < end && *place == column) continue;
    std::copy_backward(place, end, end + 1);
    *place = column;
    ++end;
  }
  for (Index at = 0; at < nonzeros_; ++at) {
    values[at] = static_cast<T>(columns_[indices[at]].scale * (0.5 + random.uniform()));
  }
  return draw_label(recipe_, values, indices, nonzeros_, random);
}

template float SyntheticPlan::make_sparse_row(Index, float*, std::int32_t*) const;
template double SyntheticPlan::make_sparse_row(Index, double*, std::int32_t*) const;

Model true_model(const SyntheticOptions& options) {
  const SyntheticPlan plan(options, {});
  Model model{.classes = numbers_from(0, options.classes),
              .features = Header::unnamed(options.features).names,
              .table = {true, options.features + 1, options.features}};
  model.table.label_name = "label";
  if (options.nonzeros > 0) {
    model.features = numbers_from(1, options.features);
    model.table = {.columns = options.features, .index_base = 1};
  }
  set_coefficients(
      model, std::span(plan.recipe().models, models_for(model.classes) * (options.features + 1)));
  return model;
}

Dataset generate(const SyntheticOptions& options, Shard shard, std::optional<int> threads) {
  const SyntheticPlan plan(options, shard);
  const Index rows = plan.rows();
  const bool sparse = options.nonzeros > 0;
  const Index width = sparse ? options.nonzeros : options.features;
  return with_type(options.precision, [&]<class T>(T /*zero*/) {
    const auto memory = std::make_shared<Buffer<T>>(rows * (width + 1));
    const auto indices = std::make_shared<Buffer<std::int32_t>>(sparse ? rows * width : 0);
    const auto starts = std::make_shared<std::vector<Index>>();
    for (Index i = 0; sparse && i <= rows; ++i) starts->push_back(i * width);
    T* x = memory->data();
    T* labels = x + rows * width;
    parallel_for_rows(
        rows, divide_up(1 << 16, width), thread_count(threads), [&](Index first, Index count) {
          for (Index i = first; i < first + count; ++i) {
            labels[i] = sparse ? plan.make_sparse_row(plan.first_row() + i, x + i * width,
                                                      &(*indices)[i * width])
                               : make_row(plan.recipe(), plan.first_row() + i, x + i * width);
          }
        });
    Dataset data = Dataset::borrow(
        sparse ? MatrixView::sparse(x, indices->data(), starts->data(), rows, options.features)
               : MatrixView::of(x, rows, options.features));
    if (sparse) data.features = numbers_from(1, options.features);
    if (sparse) data.table.index_base = 1;
    data.labels = labels;
    data.classes = numbers_from(0, options.classes);
    data.source = "synthetic data";
    data.storage = {memory, indices, starts};
    return data;
  });
}

}  // namespace fastlogit
