#include "table/staging.h"

#include <cmath>
#include <format>
#include <utility>

#include "core/arithmetic.h"
#include "table/judge.h"
#include "table/limits.h"
#include "table/weights.h"

namespace fastlogit {
namespace {

/// A column is first judged at this many distinct texts or bytes of them, so that identifiers and
/// free text take little memory.
constexpr Index kJudgedWords = 1 << 17;
constexpr Index kJudgedBytes = 8 << 20;

/// Adds a tally to the whole column's, and turns its `cells`, if there are any, into the column's
/// codes.
void merge(const Tally& part, Index line_offset, Index slot, const MatrixView& cells, Tally& all) {
  const auto moved = [&](Place place) {
    place.line += line_offset;
    return place;
  };
  if (all.missing == 0) all.first_missing = moved(part.first_missing);
  all.missing += part.missing;
  if (part.percentages > 0) all.add_unit("%", part.percentages, moved(part.first_unit));
  if (!part.currency.empty()) all.add_unit(part.currency, 0, moved(part.first_unit));
  if (!part.words) return;
  if (!all.words) all.words = std::make_unique<Dictionary>();
  std::vector<double> codes;
  Index texts = 0;
  for (Dictionary::Word word : part.words->words()) {
    word.line += line_offset;
    const int next = all.words->size();
    codes.push_back(all.words->add(word));
    if (codes.back() == next) place_of(word, slot).require_utf8(word.text);
    texts += word.count;
  }
  // Numbers among the codes are an error, which is raised once all rows have been counted.
  if (texts + part.missing < cells.rows) return;
  with_type(cells.precision, [&]<class T>(T /*zero*/) {
    T* first = static_cast<T*>(const_cast<void*>(cells.data));
    for (Index i = 0; i < cells.rows; ++i) {
      T& cell = first[i * cells.stride];
      if (!std::isnan(cell)) cell = static_cast<T>(codes[static_cast<int>(cell)]);
    }
  });
}

MatrixView column_of(const MatrixBuilder& table, Index slot) {
  MatrixView column = table.view();
  if (column.rows > 0)
    column.data = static_cast<const char*>(column.data) + slot * bytes_of(column.precision);
  return column;
}

}  // namespace

Staging::Staging(const Header& first_header, Selection chosen,
                 const std::vector<CellKind>& first_kinds, LabelRules label_rules,
                 Precision precision)
    : header(first_header),
      selection(std::move(chosen)),
      slot_columns(selection.slots()),
      rules(std::move(label_rules)),
      plan(std::ssize(slot_columns), precision),
      columns(selection.inputs.size()),
      cells(std::make_shared<MatrixBuilder>(precision, inputs())),
      labels(std::make_shared<MatrixBuilder>(precision)),
      weights(std::make_shared<MatrixBuilder>(precision)),
      label_slot_(selection.label ? inputs() : 0) {
  plan.advice = kFeatureAdvice;
  for (Index slot = 0; slot < inputs(); ++slot) {
    const bool categorical = selection.categorical[slot_columns[slot]];
    plan.kinds[slot] = categorical ? CellKind::text : first_kinds[slot_columns[slot]];
    columns[slot].judged = !categorical && !selection.listed;
    columns[slot].sampled = columns[slot].judged && is_identifier_name(name_of(slot));
  }
  if (selection.label && rules.loss == Loss::logistic) plan.kinds[inputs()] = CellKind::text;
}

void Staging::start_file(std::shared_ptr<Origin> origin, Index number) {
  origins.push_back(std::move(origin));
  file_starts.emplace_back(number, rows());
}

void Staging::merge_column(Index slot, const StagedColumn& found, bool ours) {
  StagedColumn& column = columns[slot];
  if (!column.left_out) column.left_out = found.left_out;
  if (column.left_out) return;
  column.sample.insert(column.sample.end(), found.sample.begin(), found.sample.end());
  column.sample.resize(std::min<std::size_t>(column.sample.size(), kJudgedWords));
  merge_input(slot, found.tally, 0, ours ? column_of(*cells, slot) : MatrixView());
}

void Staging::merge_labels(const Tally& found, bool ours) {
  merge(found, 0, label_slot_, ours ? labels->view() : MatrixView(), label_tally);
}

void Staging::merge_input(Index slot, const Tally& found, Index line_offset,
                          const MatrixView& own) {
  const auto& words = columns[slot].tally.words;
  const Index words_before = words ? words->size() : 0;
  const Index bytes_before = words ? words->bytes() : 0;
  merge(found, line_offset, slot, own, columns[slot].tally);
  if (words) limit_words(slot, words_before, bytes_before);
}

void Staging::append(Block& block) {
  if (block.rows() == 0) return;

  for (Index slot = 0; slot < inputs(); ++slot) {
    StagedColumn& column = columns[slot];
    if (column.left_out) continue;
    for (Index i = 0; column.sampled && i < block.rows() && rows() + i < kJudgedWords; ++i) {
      column.sample.push_back(block.cells()[i * block.width() + slot]);
    }
    merge_input(slot, block.tally(slot), block.line_offset, block.slots(slot, 1));
  }
  if (selection.label) append_labels(block, inputs());
  if (selection.weights) append_weights(block, block.width() - 1);
  cells->append(block.slots(0, inputs()));
}

void Staging::append_labels(Block& block, Index slot) {
  merge(block.tally(slot), block.line_offset, slot, block.slots(slot, 1), label_tally);
  if (label_tally.words) require_few_spellings(*label_tally.words, slot);
  labels->append(block.slots(slot, 1));
}

void Staging::take_labels_from(
    const std::function<void(const ReadingPlan&, const std::function<void(Block&)>&)>& scan) {
  ReadingPlan one(1, cells->view().precision);
  if (rules.loss == Loss::logistic) one.kinds[0] = CellKind::text;
  scan(one, [&](Block& block) { append_labels(block, 0); });
}

void Staging::limit_words(Index slot, Index words_before, Index bytes_before) {
  StagedColumn& column = columns[slot];
  const Dictionary& words = *column.tally.words;
  const bool too_many = words.size() > kMostLevels;
  const auto large = [](Index count, Index bytes) {
    return count > kJudgedWords || bytes > kJudgedBytes;
  };
  if (column.judged &&
      (too_many || (large(words.size(), words.bytes()) && !large(words_before, bytes_before)))) {
    column.left_out = why_text_is_left_out(words, name_of(slot), !too_many);
    if (!column.left_out) refuse_stray_words(words, slot, kFeatureAdvice);
  }
  if (column.left_out) {
    plan.kinds[slot] = CellKind::skipped;
    column.tally = {};
  } else if (too_many) {
    throw place_of(words.words().back(), slot)
        .error(std::format("the column has more than {} levels, which is the limit", kMostLevels));
  }
}

void Staging::append_weights(Block& block, Index slot) {
  const std::vector<double> more = weights_in(block, slot, weights->view().precision);
  weights->append(MatrixView::of(more.data(), block.rows(), 1));
}

void Staging::set_labels(Dataset& data) {
  const MatrixView& column = labels->view();
  if (rules.loss == Loss::squared) {
    label_tally.require_one_unit(all_rows);
    return set_numeric_labels(data, column, rules, {.file = data.source, .unit = "row"});
  }
  const Dictionary& words = *label_tally.words;
  Levels classes = find_classes(words, words_in_use(column, 0, words, cluster), rules, label_slot_);
  with_type(column.precision, [&]<class T>(T /*zero*/) {
    for (T& label : std::span(labels->values().data<T>(), column.rows)) {
      label = static_cast<T>(classes.of_code[static_cast<int>(label)]);
    }
  });
  data.classes = std::move(classes.names);
  data.labels = column.data;
  data.storage.push_back(labels);
}

std::vector<char> words_in_use(const MatrixView& cells, Index column, const Dictionary& words,
                               const Cluster& cluster) {
  std::vector<double> used(words.size());
  int unseen = words.size();
  for (Index i = 0; i < cells.rows && unseen > 0; ++i) {
    const double cell = cells.at(i, column);
    if (!std::isnan(cell)) unseen -= std::exchange(used[static_cast<int>(cell)], 1) == 0 ? 1 : 0;
  }
  cluster.combine(Combine::maximum, used);
  return {used.begin(), used.end()};
}

}  // namespace fastlogit
