// Gathers blocks into one table of cells. What each column is can only be settled after the last
// row.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/matrix_builder.h"
#include "table/block.h"
#include "table/columns.h"
#include "table/labels.h"

namespace fastlogit {

struct StagedColumn {
  Tally tally;
  bool judged = false;                  ///< It may be left out for what it holds.
  std::optional<std::string> left_out;  ///< The reason.
  bool sampled = false;                 ///< Its name suggests an identifier, so `sample` is kept.
  std::vector<double> sample;           ///< The first cells, in full precision.
};

struct Staging {
  /// `first_kinds` says what the first rows hold in each of the header's columns.
  Staging(const Header& first_header, Selection chosen, const std::vector<CellKind>& first_kinds,
          LabelRules label_rules, Precision precision);

  /// Called before a file's blocks. `number` is its place among all the processes' files.
  void start_file(std::shared_ptr<Origin> origin, Index number);

  /// Blocks must come in order.
  void append(Block& block);

  /// In place of a label column: `scan(plan, append)` must call `append` on blocks of one slot.
  void take_labels_from(
      const std::function<void(const ReadingPlan&, const std::function<void(Block&)>&)>& scan);

  /// These add what some process found. The cells here are recoded if that was this one.
  void merge_column(Index slot, const StagedColumn& found, bool ours);
  void merge_labels(const Tally& found, bool ours);

  [[nodiscard]] Index inputs() const { return std::ssize(selection.inputs); }
  [[nodiscard]] Index rows() const { return cells->view().rows; }
  [[nodiscard]] const std::string& name_of(Index slot) const {
    return header.names[slot_columns[slot]];
  }

  /// Turns the label cells into the labels and classes of `data`.
  void set_labels(Dataset& data);

  const Header& header;
  Selection selection;
  std::vector<Index> slot_columns;
  LabelRules rules;
  ReadingPlan plan;
  std::vector<StagedColumn> columns;  ///< One for each input.
  Tally label_tally;
  std::shared_ptr<MatrixBuilder> cells;
  std::shared_ptr<MatrixBuilder> labels;
  std::shared_ptr<MatrixBuilder> weights;
  std::vector<std::pair<Index, Index>>
      file_starts;                               ///< Each file's number, and its first row here.
  std::vector<std::shared_ptr<Origin>> origins;  ///< All that places point to.
  Cluster cluster;
  Index all_rows = 0;  ///< Of all the processes.

 private:
  void merge_input(Index slot, const Tally& found, Index line_offset, const MatrixView& own);
  void append_labels(Block& block, Index slot);
  void append_weights(Block& block, Index slot);
  void limit_words(Index slot, Index words_before, Index bytes_before);

  Index label_slot_;
};

/// Which words of a column's dictionary its remaining cells use.
std::vector<char> words_in_use(const MatrixView& cells, Index column, const Dictionary& words,
                               const Cluster& cluster);

}  // namespace fastlogit
