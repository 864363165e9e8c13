// From a stored design matrix back to its table's cells.

#include "core/number_text.h"
#include "core/row_sample.h"
#include "io/row_table.h"
#include "io/stored_file.h"
#include "table/encoder.h"
#include "table/model_check.h"

namespace fastlogit {
namespace {

class StoredTable final : public RowTable {
 public:
  explicit StoredTable(Dataset data)
      : data_(std::move(data)),
        inputs_(inputs_of({.features = data_.features, .table = data_.table})) {
    Header header{.names = data_.columns, .named = data_.table.named};
    Header::Roles& roles = header.roles.emplace();
    roles.weights = data_.weights_column;
    roles.label = data_.table.label_column.value_or(header.size());
    if (!data_.table.label_column) header.names.emplace_back("label");
    roles.label_added = !data_.table.label_column;

    texts_.resize(header.size());
    kinds.assign(header.size(), CellKind::number);
    if (!data_.classes.empty()) texts_[roles.label] = &data_.classes;
    std::vector<bool> present(header.size());
    present[roles.label] = present[roles.weights.value_or(roles.label)] = true;
    for (const InputColumn& input : inputs_) {
      present[input.position] = true;
      roles.inputs.push_back(input.position);
      if (input.is_category()) texts_[input.position] = &input.levels;
      for (Index k = 0; k < input.features(); ++k) {
        const bool marks_missing = input.marks_missing && k + 1 == input.features();
        meanings_.push_back({input.position, marks_missing ? kMissing : static_cast<double>(k),
                             !marks_missing && !input.is_category()});
      }
    }
    for (Index j = 0; j < header.size(); ++j) {
      if (texts_[j] != nullptr) roles.categories.push_back(j);
      if (!present[j]) header.unreadable[j] = "left out when the file was converted";
    }
    *origin = {.file = data_.source,
               .unit = "row",
               .header = std::move(header),
               .mark = DecimalMark::point};
    precision = data_.x.precision;
    all_rows = end_ = data_.x.rows;
  }

  void scan(const ReadingPlan& plan, int threads, const BlockWork& work) override {
    checked_rows(data_, first_, end_);
    RowTable::scan(plan, threads, work);
  }

  [[nodiscard]] const Dataset* stored() const override { return &data_; }

 private:
  /// What a feature that is not 0 says of its column's cell.
  struct Meaning {
    Index column;
    double cell;
    bool is_number;
  };

  void read_row(Index row, double* values) const override {
    const MatrixView& x = data_.x;
    for (const InputColumn& input : inputs_)
      values[input.position] = input.is_category() ? kMissing : 0;
    const Index first = x.is_sparse() ? x.row_starts[row] : x.offset(row, 0);
    for (Index at = first; at < (x.is_sparse() ? x.row_starts[row + 1] : first + x.columns); ++at) {
      const Meaning& meaning = meanings_[x.is_sparse() ? x.indices[at] : at - first];
      if (const double value = x.element(at); value != 0)
        values[meaning.column] = meaning.is_number ? value : meaning.cell;
    }
    const Header::Roles& roles = origin->header.roles.value();
    values[roles.label] = as_column({x}, data_.labels).element(row);
    if (roles.weights) values[*roles.weights] = as_column({x}, data_.weights).element(row);
  }

  Dataset data_;
  std::vector<InputColumn> inputs_;
  std::vector<Meaning> meanings_;
};

class StoredLibsvm final : public SparseFile {
 public:
  explicit StoredLibsvm(Dataset data)
      : data_(std::move(data)), indices_(libsvm_indices({.features = data_.features})) {}

  void take_share(Shard share) override {
    data_ = checked_rows(data_, first_ = share.first_of(data_.x.rows), share.end_of(data_.x.rows));
  }

  Index scan(const Origin& origin, const ReadingPlan& plan, bool /*labelled_only*/, int threads,
             const std::function<Step(SparseBlock&)>& work) override {
    const MatrixView x = checked_rows(data_, 0, data_.x.rows).x;
    std::vector<SparseBlock> blocks(threads);
    scan_runs(0, x.rows, 1 + (x.rows << 16) / (x.elements() + x.rows + 1), threads,
              [&](Index first, Index end, int worker) {
                SparseBlock& block = blocks[worker];
                block.start(origin, plan);
                for (Index i = first; i < end; ++i) {
                  const double label = as_column({x}, data_.labels).element(i);
                  double* cell = block.labels.add_row(first_ + i + 1);
                  *cell = block.labels.cell(0, data_.classes.empty()
                                                   ? format_number(label)
                                                   : data_.classes[static_cast<Index>(label)]);
                  for (Index at = x.row_starts[i]; at < x.row_starts[i + 1]; ++at) {
                    block.indices.push_back(static_cast<std::int32_t>(indices_[x.indices[at]]));
                    block.values.push_back(x.element(at));
                  }
                  block.end_row();
                }
                return work(block);
              });
    return 0;
  }

  [[nodiscard]] const Dataset* stored() const override { return &data_; }

 private:
  Dataset data_;
  std::vector<Index> indices_;
  Index first_ = 0;
};

}  // namespace

std::unique_ptr<TableFile> open_stored_table(Dataset data) {
  return std::make_unique<StoredTable>(std::move(data));
}

std::unique_ptr<SparseFile> open_stored_libsvm(Dataset data) {
  return std::make_unique<StoredLibsvm>(std::move(data));
}

}  // namespace fastlogit
