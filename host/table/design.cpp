#include "table/design.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <utility>

#include "core/arithmetic.h"
#include "core/row_sample.h"
#include "core/text.h"
#include "core/threads.h"
#include "table/deal.h"
#include "table/encoder.h"
#include "table/judge.h"

namespace fastlogit {
namespace {

/// The count may run on from one file to the next, or start again in each.
bool numbers_rows(const Staging& staging, Index slot) {
  std::vector<std::pair<Index, RowNumbers>> runs;
  const auto& starts = staging.file_starts;
  for (std::size_t k = 0; k == runs.size() && k < starts.size(); ++k) {
    const Index end = k + 1 < starts.size() ? starts[k + 1].second : staging.rows();
    if (auto run =
            RowNumbers::in(staging.cells->view(), slot, starts[k].second, end, staging.all_rows))
      runs.emplace_back(starts[k].first, std::move(*run));
  }
  if (staging.cluster.any(runs.size() < starts.size())) return false;

  RowNumbers all;
  std::map<Index, RowNumbers> files;
  for (const auto& [file, run] : gather_lists(staging.cluster, std::move(runs))) {
    all.append(run);
    if (run.rows > 0) files[file].append(run);
  }
  return all.count_rows() ||
         std::ranges::all_of(files, [](const auto& file) { return file.second.count_rows(); });
}

/// Throws InputError if the column holds things of more than one kind.
void require_one_kind(const Staging& staging, Index slot) {
  const Tally& tally = staging.columns[slot].tally;
  const Index present = staging.all_rows - tally.missing;
  tally.require_one_unit(present);
  if (!tally.words) return;
  Index texts = 0;
  for (const Dictionary::Word& word : tally.words->words()) texts += word.count;
  const Dictionary::Word& first = tally.words->words()[0];
  if (texts < present)
    throw place_of(first, slot).error(why_not_a_number(first.text, kFeatureAdvice));
}

/// Returns the slots that become features.
std::vector<Index> judge_columns(Staging& staging, Reading& reading) {
  std::vector<Index> kept;
  std::vector<Index> numbered;
  for (Index slot = 0; slot < staging.inputs(); ++slot) {
    StagedColumn& column = staging.columns[slot];
    if (column.left_out) continue;
    require_one_kind(staging, slot);
    if (column.tally.missing == staging.all_rows) {
      column.left_out = "empty";
    } else if (const auto& words = column.tally.words) {
      if (column.judged)
        column.left_out = why_text_is_left_out(*words, staging.name_of(slot), false);
      if (!column.left_out && !staging.selection.categorical[staging.slot_columns[slot]]) {
        refuse_stray_words(*words, slot, kFeatureAdvice);
      }
    } else if (column.judged && numbers_rows(staging, slot)) {
      column.left_out = "an identifier: it counts the rows";
      numbered.push_back(slot);
    } else if (are_distinct_integers(std::move(column.sample))) {
      column.left_out = "an identifier, by its name and its distinct integers";
    }
    if (!column.left_out) kept.push_back(slot);
  }
  // With nothing else to learn from, 1, 2, 3, … is a dose or a time.
  for (const Index slot : kept.empty() ? numbered : std::vector<Index>()) {
    if (staging.columns[slot].sampled) continue;
    staging.columns[slot].left_out.reset();
    kept.push_back(slot);
  }
  for (Index slot = 0; slot < staging.inputs(); ++slot) {
    const auto& reason = staging.columns[slot].left_out;
    if (reason) reading.left_out.push_back({staging.name_of(slot), *reason});
  }
  return kept;
}

void drop_rows(Staging& staging, const std::vector<Index>& slots, Missing missing,
               Reading& reading) {
  std::vector<Index> gappy;
  for (const Index slot : slots) {
    const Tally& tally = staging.columns[slot].tally;
    if (tally.missing == 0 || missing == Missing::mean) continue;
    if (missing == Missing::error) {
      throw tally.first_missing.error(
          "the value is missing; --missing mean or --missing drop goes on");
    }
    gappy.push_back(slot);
  }
  const bool weighted = staging.selection.weights.has_value();
  const bool unlabelled = staging.label_tally.missing > 0;
  if (gappy.empty() && !weighted && !unlabelled) return;
  const MatrixView& cells = staging.cells->view();
  std::vector<char> keep(cells.rows);
  for (Index i = 0; i < cells.rows; ++i) {
    if (std::isnan(staging.labels->view().at(i, 0))) {
      ++reading.unlabelled_rows;
    } else if (weighted && staging.weights->view().at(i, 0) == 0) {
      ++reading.weightless_rows;
    } else if (std::ranges::any_of(gappy,
                                   [&](Index slot) { return std::isnan(cells.at(i, slot)); })) {
      ++reading.incomplete_rows;
    } else {
      keep[i] = 1;
    }
  }
  if (!std::ranges::contains(keep, 0)) return;
  for (const auto& part : {staging.cells, staging.labels, staging.weights})
    part->filter(keep.data());
}

struct ColumnMeans {
  std::vector<double> mean;
  std::vector<double> missing;
};

/// Weighted means of the cells that are present. Sums are of distances from a column's first value,
/// so that the mean of a constant is that constant, and their order depends on the shape alone.
template <class T>
ColumnMeans column_means(const MatrixView& cells, const T* weights, int threads,
                         const Cluster& cluster) {
  const Index width = cells.columns;
  std::vector<double> origin(width);
  for (Index j = 0; j < width; ++j) {
    Index i = 0;
    while (i + 1 < cells.rows && std::isnan(cells.at(i, j))) ++i;
    origin[j] = i == cells.rows || std::isnan(cells.at(i, j)) ? -HUGE_VAL : cells.at(i, j);
  }
  cluster.combine(Combine::maximum, origin);
  std::ranges::replace(origin, -HUGE_VAL, 0.0);
  const Index run = std::max<Index>(divide_up(cells.rows, 64), 256 + (1 << 16) / width);
  std::vector<std::vector<double>> parts(divide_up(cells.rows, run));
  parallel_for_rows(cells.rows, run, threads, [&](Index first, Index count) {
    std::vector<double> part(3 * width);
    double* __restrict sum = part.data();
    double* __restrict weight = sum + width;
    double* __restrict missing = weight + width;
    for (Index i = first; i < first + count; ++i) {
      const T* row = static_cast<const T*>(cells.data) + i * width;
      const double share = weights == nullptr ? 1 : weights[i];
      for (Index j = 0; j < width; ++j) {
        const double part_of_sum = share * (row[j] - origin[j]);
        const bool present = part_of_sum == part_of_sum;  // NOLINT(misc-redundant-expression)
        sum[j] += present ? part_of_sum : 0;
        weight[j] += present ? share : 0;
        missing[j] += present ? 0 : 1;
      }
    }
    parts[first / run] = std::move(part);
  });
  std::vector<double> all(3 * width);
  for (const auto& part : parts) {
    for (Index k = 0; k < 3 * width; ++k) all[k] += part[k];
  }
  cluster.combine(Combine::sum, all);
  for (Index j = 0; j < width; ++j) origin[j] += all[width + j] > 0 ? all[j] / all[width + j] : 0;
  return {origin, {all.begin() + 2 * width, all.end()}};
}

/// Sets the inputs of `data`, and returns them with their slots.
std::vector<EncodedColumn> describe_inputs(const Staging& staging, const std::vector<Index>& slots,
                                           const ColumnOptions& options, int threads,
                                           Dataset& data) {
  const MatrixView& cells = staging.cells->view();
  const ColumnMeans means = with_type(cells.precision, [&]<class T>(T /*zero*/) {
    return column_means(cells, static_cast<const T*>(staging.weights->view().data), threads,
                        data.cluster);
  });
  std::vector<EncodedColumn> columns;
  data.table.inputs.reserve(slots.size());
  bool baseline = options.baselines == Baselines::all;
  for (const Index slot : slots) {
    const auto missing = static_cast<Index>(means.missing[slot]);
    if (missing == data.all_rows()) {
      data.reading.left_out.push_back({staging.name_of(slot), "empty"});
      continue;
    }
    InputColumn& input =
        data.table.inputs.emplace_back(InputColumn{.name = staging.name_of(slot),
                                                   .position = staging.slot_columns[slot],
                                                   .marks_missing = missing > 0});
    columns.push_back({&input, slot});
    if (const auto& words = staging.columns[slot].tally.words) {
      Levels levels = find_levels(*words, words_in_use(cells, slot, *words, data.cluster),
                                  options.letter_case, slot);
      input.levels = std::move(levels.names);
      input.baseline = std::exchange(baseline, options.baselines != Baselines::none);
      columns.back().level_of_code = std::move(levels.of_code);
    } else {
      // A mean that overflows belongs to a column that training refuses.
      if (std::isfinite(means.mean[slot])) input.mean = means.mean[slot];
      if (missing > 0) data.reading.filled.push_back({input.name, missing});
    }
  }
  return columns;
}

/// Takes the held-out rows out of the staged ones, and returns them with their cells for a matrix.
std::shared_ptr<Dataset> set_rows_aside(Staging& staging, const Holdout& holdout, int threads,
                                        Dataset& data) {
  const std::vector<char> trains = rows_to_train_on(data, holdout);
  std::vector<KeptRow> rows;
  for (Index i = 0; i < data.x.rows; ++i) {
    if (trains[i] == 0) rows.push_back({i, 1});
  }
  const OwnedProblem copy = copy_rows({data.x, data.labels, data.weights}, rows, threads);
  const auto labels = std::make_shared<MatrixBuilder>(data.x.precision);
  labels->append(as_column({data.x}, data.labels));
  for (const auto& part : {staging.cells, labels, staging.weights}) part->filter(trains.data());
  data.x = staging.cells->view();
  data.labels = labels->view().data;
  data.storage.push_back(labels);
  return std::make_shared<Dataset>(Dataset{.x = copy.problem.x,
                                           .labels = copy.problem.labels,
                                           .weights = copy.problem.row_weights,
                                           .classes = data.classes,
                                           .source = data.source,
                                           .storage = {copy.memory}});
}

InputError no_features(const Dataset& data) {
  std::string why;
  for (const auto& [column, reason] : data.reading.left_out) {
    if (why.size() < 300) why += std::format("; {} is {}", quote(column), reason);
  }
  return InputError{std::format(
      "{}: no column is left to be a feature{}; --features keeps a column", data.source, why)};
}

}  // namespace

void build_design(Staging& staging, const ColumnOptions& options, int threads, Dataset& data) {
  if (staging.all_rows == 0) throw InputError(data.source + ": the file has a header and no rows");
  const std::vector<Index> slots = judge_columns(staging, data.reading);
  if (slots.empty()) throw no_features(data);
  data.table.missing = options.missing.value_or(Missing::mean);
  data.table.letter_case = options.letter_case;
  drop_rows(staging, slots, data.table.missing, data.reading);
  for (Index* count : {&data.reading.unlabelled_rows, &data.reading.incomplete_rows,
                       &data.reading.weightless_rows})
    *count = staging.cluster.sum(*count);
  data.x = staging.cells->view();
  data.share(staging.cluster);
  staging.all_rows = data.all_rows();
  if (staging.all_rows == 0) {
    throw InputError(std::format(
        "{}: no row is left: {} have no label in {}, {} have a missing value and {} have no weight",
        data.source, data.reading.unlabelled_rows, quote(data.label), data.reading.incomplete_rows,
        data.reading.weightless_rows));
  }
  staging.set_labels(data);
  data.weights = staging.weights->view().data;
  data.storage.push_back(staging.weights);
  const auto held =
      options.holdout ? set_rows_aside(staging, *options.holdout, threads, data) : nullptr;
  const MatrixView cells = data.x;

  const std::vector<EncodedColumn> columns =
      describe_inputs(staging, slots, options, threads, data);
  staging.columns.clear();  // Their dictionaries can take more memory than the matrix.
  const std::vector<InputColumn>& inputs = data.table.inputs;
  data.features = feature_names(inputs);
  if (data.features.empty()) throw no_features(data);
  if (held) encode(MatrixView(held->x), columns, is_mostly_zero(inputs), threads, {}, *held);
  data.holdout = held;
  if (std::ssize(inputs) == cells.columns &&
      std::ranges::none_of(inputs, [](const InputColumn& input) {
        return input.is_category() || input.marks_missing;
      })) {
    data.storage.push_back(staging.cells);
    return;
  }
  constexpr Index kSmallMatrix = Index{1} << 20;
  const bool sparse =
      is_mostly_zero(inputs) && data.all_rows() * std::ssize(data.features) > kSmallMatrix;
  const Index row_bytes = cells.columns * bytes_of(cells.precision);
  encode(
      cells, columns, sparse, threads,
      [&](Index first, Index count) {
        staging.cells->values().discard(first * row_bytes, count * row_bytes);
      },
      data);
}

}  // namespace fastlogit
