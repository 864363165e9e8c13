// From paths to a training set, whatever the format.

#include <format>

#include "core/archive.h"
#include "core/arithmetic.h"
#include "core/stopwatch.h"
#include "core/threads.h"
#include "io/file_share.h"
#include "io/libsvm_data.h"
#include "io/row_table.h"
#include "io/stored_file.h"
#include "table/cells.h"
#include "table/deal.h"
#include "table/design.h"
#include "table/unite.h"
#include "table/weights.h"

namespace fastlogit {
namespace {

void validate(const ColumnOptions& columns, Loss loss) {
  if (columns.label && columns.label_file)
    throw InputError("give --label or --label-file, not both");
  if (!columns.features.empty() && !columns.ignore.empty()) {
    throw InputError("give --features or --ignore, not both");
  }
  if (columns.holdout && !(columns.holdout->share > 0 && columns.holdout->share < 1)) {
    throw InputError(
        std::format("--holdout {}: must be above 0 and below 1", columns.holdout->share));
  }
  if (columns.positive && loss == Loss::squared) {
    throw InputError("--positive names a class, and the squared loss has none");
  }
}

void require_no_columns(const ColumnOptions& columns, const std::string& file) {
  if (columns.label || columns.label_file || columns.weights || !columns.features.empty() ||
      !columns.ignore.empty() || !columns.categorical.empty()) {
    throw InputError(file +
                     ": this is LIBSVM text, which has no columns to name; if it is a table, say "
                     "--format table");
  }
}

/// Whether a stored data set has the labels and the precision that are asked for.
bool has_labels_as_asked(const Dataset& stored, const LabelRules& rules,
                         const FileOptions& options) {
  return stored.classes.empty() == (rules.loss == Loss::squared) &&
         (!rules.positive ||
          (stored.classes.size() == 2 && canonical(*rules.positive) == stored.classes[1])) &&
         rules.letter_case == stored.table.letter_case &&
         options.precision.value_or(stored.x.precision) == stored.x.precision;
}

void take_stored(const Dataset& stored, const Cluster& cluster, Dataset& data) {
  data = checked_rows(stored, cluster.rank().first_of(stored.x.rows),
                      cluster.rank().end_of(stored.x.rows));
  data.share(cluster);
}

/// A stored file brings the choices that it was converted with.
ColumnOptions with_defaults(ColumnOptions columns, Loss loss, const DataFile& first) {
  const Dataset* stored = first.stored();
  if (!columns.missing)
    columns.missing = stored != nullptr                 ? stored->table.missing
                      : first.format == FileFormat::npy ? Missing::error
                                                        : Missing::mean;
  if (stored == nullptr) return columns;
  if (columns.letter_case == LetterCase::error) columns.letter_case = stored->table.letter_case;
  const bool same_label =
      !columns.label_file && columns.label.value_or(stored->label) == stored->label;
  if (!columns.positive && same_label && loss == Loss::logistic && stored->classes.size() == 2)
    columns.positive = stored->classes[1];
  return columns;
}

class TableReader {
 public:
  TableReader(FileShare& files, const ColumnOptions& columns, LabelRules rules,
              const FileOptions& options, const Cluster& cluster, Dataset& data)
      : files_(files),
        first_(files.first.table.get()),
        header_(first_->origin->header),
        columns_(columns),
        rules_(std::move(rules)),
        options_(options),
        cluster_(cluster),
        threads_(thread_count(options.threads)),
        selection_(blaming(first_->origin->file, [&] { return choose_columns(header_, columns); })),
        data_(data) {
    first_->examine(selection_.inputs);
    precision_ = options.precision.value_or(first_->precision);
    data.table = {header_.named, header_.size(), selection_.label};
    data.columns = header_.names;
    data.weights_column = selection_.weights;
    data.reading.left_out = selection_.left_out;
    if (selection_.label) {
      data.label = header_.names[*selection_.label];
      if (header_.named) data.table.label_name = data.label;
      rules_.categorical = selection_.categorical[*selection_.label];
    }
    if (columns.label_file) {
      labels_ = open_npy_table(Input::open(*columns.label_file));
      labels_->origin->slots = {0};
      data.label = labels_->origin->file;
    }
  }

  void read() {
    const Dataset* stored = first_->stored();
    if (files_.one_file() && stored != nullptr && is_as_stored(*stored))
      return take_stored(*stored, cluster_, data_);
    const bool matrix = files_.first.format == FileFormat::npy;
    if (files_.one_file() && matrix && columns_.categorical.empty() &&
        columns_.missing == Missing::error)
      return take_matrix();
    selection_.listed = selection_.listed || matrix || stored != nullptr;
    take_cells();
  }

 private:
  [[nodiscard]] bool is_as_stored(const Dataset& stored) const {
    const Header::Roles& roles = header_.roles.value();
    const std::vector<InputColumn>& inputs = stored.table.inputs;
    const bool levels =
        std::ranges::any_of(inputs, [](const InputColumn& input) { return input.is_category(); });
    return has_labels_as_asked(stored, rules_, options_) && selection_.inputs == roles.inputs &&
           selection_.label == roles.label && selection_.weights == roles.weights &&
           std::ranges::count(selection_.categorical, true) == std::ssize(roles.categories) &&
           columns_.missing == stored.table.missing &&
           (columns_.baselines == Baselines::none || !levels) &&
           (!columns_.holdout || inputs.empty());
  }

  void take_matrix() {
    first_->take_share(cluster_.rank());
    data_.x = first_->matrix(selection_.inputs, precision_, threads_, data_).value();
    data_.share(cluster_);
    for (const Index column : selection_.inputs) data_.features.push_back(header_.names[column]);
    const bool first_columns = std::is_sorted(selection_.inputs.begin(), selection_.inputs.end()) &&
                               selection_.inputs.back() + 1 == data_.x.columns;
    for (const Index column : first_columns ? std::vector<Index>() : selection_.inputs) {
      data_.table.inputs.push_back({header_.names[column], column});
    }
    Dataset scratch;
    const auto column_of = [&](TableFile& file, Index column) {
      file.origin->slots = {column};
      return file.matrix({column}, file.precision, threads_, scratch).value_or(MatrixView());
    };
    if (selection_.weights)
      set_weights(data_, column_of(*first_, *selection_.weights), *first_->origin);
    if (labels_) take_label_rows();
    TableFile& labelled = labels_ ? *labels_ : *first_;
    set_numeric_labels(data_, column_of(labelled, selection_.label.value_or(0)), rules_,
                       *labelled.origin);
  }

  void take_cells() {
    Staging staging(header_, selection_, first_->kinds, rules_, precision_);
    Expectation expected = header_.named ? expect_names(header_.names) : Expectation();
    expected.mark = first_->origin->mark;
    expected.columns = header_.size();
    std::vector<std::string> notes;
    files_.for_each(options_, expected, [&](DataFile& opened, Index number) {
      TableFile& file = *opened.table;
      staging.start_file(file.origin, number);
      file.origin->slots = number == 0 ? staging.slot_columns : blaming(file.origin->file, [&] {
        return match_columns(file.origin->header, header_, staging.slot_columns);
      });
      file.scan(staging.plan, threads_,
                [&](Block& block) -> Step { return [&] { staging.append(block); }; });
      notes.insert(notes.end(), file.notes.begin(), file.notes.end());
    });
    notes = gather_lists(cluster_, std::move(notes));
    std::unique_copy(notes.begin(), notes.end(), std::back_inserter(data_.reading.notes));

    if (labels_) {
      data_.x = staging.cells->view();
      data_.share(cluster_);
      take_label_rows();
      staging.origins.push_back(labels_->origin);
      staging.take_labels_from([&](const ReadingPlan& plan, const auto& append) {
        labels_->scan(plan, threads_, [&](Block& block) -> Step { return [&] { append(block); }; });
      });
    }
    unite(staging, cluster_);
    build_design(staging, columns_, threads_, data_);
  }

  void take_label_rows() {
    const Index width = labels_->origin->header.size();
    if (labels_->all_rows != data_.all_rows() || width != 1) {
      throw InputError(
          std::format("{}: the labels are {} × {}, and {} needs one for each of {} rows",
                      data_.label, labels_->all_rows, width, data_.source, data_.all_rows()));
    }
    labels_->take_rows(data_.first_row, data_.first_row + data_.x.rows);
  }

  FileShare& files_;
  TableFile* first_;
  std::unique_ptr<RowTable> labels_;
  const Header& header_;
  const ColumnOptions& columns_;
  LabelRules rules_;
  const FileOptions& options_;
  const Cluster& cluster_;
  int threads_;
  Precision precision_ = Precision::float64;
  Selection selection_;
  Dataset& data_;
};

}  // namespace

Dataset read_training_data(const Paths& paths, Loss loss, const ColumnOptions& columns,
                           const FileOptions& file, const Cluster& cluster) {
  const Stopwatch clock;
  const ThreadLimit threads(file.threads);
  Dataset data;
  cluster.run([&] {
    validate(paths, file);
    validate(columns, loss);
    if (columns.holdout && !cluster.alone())
      throw InputError("--holdout needs one process; ranks can use --validation");
    data.source = name_of_files(paths);
    FileShare files(paths, file, cluster, data.reading);
    const ColumnOptions settled = with_defaults(columns, loss, files.first);
    const LabelRules rules{loss, settled.positive, settled.letter_case};
    if (files.first.table) return TableReader(files, settled, rules, file, cluster, data).read();

    require_no_columns(columns, files.first.name);
    const Dataset* stored = files.first.stored();
    if (files.one_file() && stored != nullptr && !file.index_base &&
        has_labels_as_asked(*stored, rules, file))
      return take_stored(*stored, cluster, data);
    read_libsvm_training(files, rules, file, cluster, data);
  });
  if (columns.holdout && !data.holdout)
    hold_out_rows(data, *columns.holdout, thread_count(file.threads));
  data.load_seconds = clock.seconds();
  return data;
}

}  // namespace fastlogit
