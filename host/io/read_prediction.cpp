// From paths to rows that are encoded for a model.

#include <algorithm>
#include <format>
#include <utility>

#include "core/matrix_builder.h"
#include "core/text.h"
#include "core/threads.h"
#include "io/libsvm_data.h"
#include "io/row_table.h"
#include "table/batch_encoder.h"
#include "table/cells.h"
#include "table/columns.h"
#include "table/model_check.h"
#include "table/weights.h"

namespace fastlogit {
namespace {

Expectation expectation_of(const Model& model, const BatchEncoder& encoder) {
  const std::vector<InputColumn>& inputs = encoder.inputs();
  std::vector<std::string> names;
  Expectation expected;
  for (const InputColumn& input : inputs) {
    if (model.table.named) names.push_back(input.name);
    const bool after_label = input.position > model.table.label_column.value_or(input.position);
    expected.columns = std::max(expected.columns, input.position + (after_label ? 0 : 1));
  }
  // A file of one row has nothing below it to judge that row by.
  expected.is_header =
      [&, by_name = expect_names(names).is_header](const std::vector<std::string>& cells) {
        constexpr Index kEnoughCategories = 20;
        if (by_name(cells)) return std::optional(true);
        Index categories = 0;
        Index known = 0;
        for (Index k = 0; k < std::ssize(inputs) && categories < kEnoughCategories; ++k) {
          if (!inputs[k].is_category()) continue;
          ++categories;
          const auto is_level = [&](const std::string& cell) {
            return is_word(cell) && encoder.knows_level(k, cell);
          };
          if (std::ranges::any_of(cells, is_level)) ++known;
        }
        return 2 * known > categories ? std::optional(false) : std::nullopt;
      };
  return expected;
}

class BatchReader {
 public:
  BatchReader(const Model& model, const BatchWork& work, const BatchOptions& options,
              const FileOptions& file)
      : model_(model),
        work_(work),
        options_(options),
        file_(file),
        threads_(thread_count(file.threads)) {
    if (options.labels) matcher_.emplace(model, options);
    if (options.labels && options.labels->file) read_label_file(*options.labels->file);
  }

  void read(const std::string& path) {
    FileOptions settled = file_;
    // Lines with a label and no pairs would look like a table of one column.
    if (!settled.format && model_.table.index_base)
      settled.format = path.ends_with(".npy") ? FileFormat::npy : FileFormat::libsvm;
    if (!encoder_ && settled.format != FileFormat::libsvm) encoder_.emplace(model_, options_);
    DataFile opened =
        DataFile::open(path, settled, encoder_ ? expectation_of(model_, *encoder_) : Expectation());
    if (opened.table) return read_table(*opened.table);
    if (!model_.table.index_base)
      throw InputError(opened.name + ": this is LIBSVM text, and the model was trained on a table");
    if (!options_.keep.empty() ||
        (options_.labels && (options_.labels->column || options_.labels->weights))) {
      throw InputError(opened.name + ": this is LIBSVM text, which has no columns to name");
    }
    unseen_ += read_libsvm_batches(
        opened, model_, file_, has_label_column() ? &matcher_.value() : nullptr,
        [&](const std::shared_ptr<Batch>& batch) { return hand_over(batch, {}); });
  }

  std::vector<std::string> finish(const Paths& paths) {
    if (rows_ == 0) throw InputError(name_of_files(paths) + ": the file has no rows");
    if (!file_labels_.empty() && rows_ != std::ssize(file_labels_)) throw label_count_error();
    for (const std::string& note : encoder_ ? encoder_->notes() : std::vector<std::string>())
      notes_.push_back(note);
    if (unseen_ > 0)
      notes_.push_back(counted(unseen_, "value") +
                       " with an index that training never saw, taken as 0");
    if (unlabelled_ > 0)
      notes_.push_back("left out " + counted(unlabelled_, "row") + " with no label");
    return std::move(notes_);
  }

 private:
  [[nodiscard]] bool has_label_column() const { return matcher_ && file_labels_.empty(); }

  [[nodiscard]] InputError label_count_error() const {
    return InputError{std::format("--label-file has {}, which is not one for each row",
                                  counted(std::ssize(file_labels_), "label"))};
  }

  void read_label_file(const std::string& path) {
    const std::unique_ptr<TableFile> file = open_npy_table(Input::open(path));
    if (file->origin->header.size() != 1)
      throw InputError(file->origin->file + ": the labels must be one column");
    file->origin->slots = {0};
    ReadingPlan plan(1);
    plan.kinds[0] = matcher_.value().kind();
    file->scan(plan, threads_, [&](Block& block) -> Step {
      return [&, more = matcher_->match(block, 0)] {
        file_labels_.insert(file_labels_.end(), more.begin(), more.end());
      };
    });
  }

  /// `weights` are for labels from a file of their own, whose place is only known in the batch's
  /// turn.
  Step hand_over(const std::shared_ptr<Batch>& batch, std::vector<double> weights) {
    return [this, batch, weights = std::move(weights), step = work_(*batch)] {
      const Index first = std::exchange(rows_, rows_ + batch->data.x.rows);
      if (!file_labels_.empty()) {
        if (rows_ > std::ssize(file_labels_)) throw label_count_error();
        LabelMatcher::attach({file_labels_.begin() + first, file_labels_.begin() + rows_}, weights,
                             *batch);
      }
      unlabelled_ += batch->data.reading.unlabelled_rows;
      step();
    };
  }

  /// The slots are the inputs, then any label, then any weights. Returns the kept columns' names.
  std::vector<std::string> find_slots(Origin& origin) const {
    const Header& header = origin.header;
    origin.slots = match_columns(header, model_.table, encoder_.value().inputs());
    const auto add = [&](Index column, const char* option, std::vector<Index>& to) {
      if (std::ranges::contains(to, column)) {
        throw InputError(std::format("{} {}: that column is already in use", option,
                                     quote(header.names[column])));
      }
      to.push_back(column);
    };
    if (has_label_column())
      add(find_label(header, model_.table, options_.labels.value().column), "--label",
          origin.slots);
    if (has_weights())
      add(find_columns(header, {options_.labels.value().weights.value()}, "--weights")[0],
          "--weights", origin.slots);
    std::vector<std::string> names;
    for (const Index column : find_columns(header, options_.keep, "--keep")) {
      add(column, "--keep", origin.kept);
      names.push_back(header.names[column]);
    }
    return names;
  }

  [[nodiscard]] bool has_weights() const { return options_.labels && options_.labels->weights; }

  void read_table(TableFile& file) {
    Origin& origin = *file.origin;
    const std::vector<std::string> kept_names =
        blaming(origin.file, [&] { return find_slots(origin); });
    const Index inputs = std::ssize(encoder_.value().inputs());
    ReadingPlan plan(std::ssize(origin.slots));
    plan.advice = ", and the model needs one here";
    for (Index slot = 0; slot < inputs; ++slot) {
      if (encoder_.value().inputs()[slot].is_category()) plan.kinds[slot] = CellKind::text;
    }
    if (has_label_column()) plan.kinds[inputs] = matcher_.value().kind();
    // Where the file has nothing but inputs, a line of separators may be a row whose cells are all
    // missing.
    plan.keeps_empty_rows = inputs == origin.header.size();
    file.scan(plan, threads_, [&](Block& block) -> Step {
      if (block.rows() == 0) return [] {};
      const auto batch =
          std::make_shared<Batch>(Batch{.kept_names = kept_names, .kept = std::move(block.kept)});
      batch->data.place = [&](Index row) { return block.place(row).text(); };
      auto surprises = encoder_->encode(block, *batch);
      const std::vector<double> weights =
          has_weights() ? weights_in(block, block.width() - 1, Precision::float64)
                        : std::vector<double>();
      if (has_label_column()) LabelMatcher::attach(matcher_->match(block, inputs), weights, *batch);
      return [this, batch, surprises = std::move(surprises), step = hand_over(batch, weights)] {
        encoder_->count(surprises, *batch);
        step();
      };
    });
    notes_.insert(notes_.end(), file.notes.begin(), file.notes.end());
  }

  const Model& model_;
  const BatchWork& work_;
  const BatchOptions& options_;
  const FileOptions& file_;
  int threads_;
  std::optional<BatchEncoder> encoder_;
  std::optional<LabelMatcher> matcher_;
  std::vector<double> file_labels_;
  std::vector<std::string> notes_;
  Index rows_ = 0;
  Index unseen_ = 0;
  Index unlabelled_ = 0;
};

}  // namespace

std::vector<std::string> read_in_batches(const Paths& paths, const Model& model,
                                         const BatchWork& work, const BatchOptions& options,
                                         const FileOptions& file) {
  validate(paths, file);
  check_model(model);
  BatchReader reader(model, work, options, file);
  for (const std::string& path : paths) reader.read(path);
  return reader.finish(paths);
}

Dataset read_prediction_data(const Paths& paths, const Model& model, const FileOptions& file) {
  const auto rows = std::make_shared<MatrixBuilder>(Precision::float64);
  const BatchOptions options{.missing = model.table.missing == Missing::mean ? Missing::mean
                                                                             : Missing::error};
  Dataset data{.features = model.features, .table = model.table, .storage = {rows}};
  data.reading.notes = read_in_batches(
      paths, model, [&](const Batch& batch) { return [&] { rows->append(batch.data.x); }; },
      options, file);
  data.source = name_of_files(paths);
  data.x = rows->view();
  return data;
}

}  // namespace fastlogit
