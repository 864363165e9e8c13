// LIBSVM text: on each line a label, then index:value pairs.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "fastlogit/dataset.h"
#include "io/table_file.h"

namespace fastlogit {

/// Whether the first lines have that form, and at least one pair.
bool is_libsvm(std::string_view head);

struct SparseBlock {
  Block labels;  ///< One slot. A line that starts with a pair has a missing label.
  std::vector<Index> row_starts;
  std::vector<std::int32_t> indices;
  std::vector<double> values;
  Index largest_index = -1;
  std::optional<Index> zero_row;  ///< The first with index 0.

  void start(const Origin& origin, const ReadingPlan& plan);
  /// Called once a row's indices, which must rise, have been added.
  void end_row();

  /// Column j is index j.
  [[nodiscard]] MatrixView view() const {
    return MatrixView::sparse(values.data(), indices.data(), row_starts.data(), labels.rows(),
                              largest_index + 1);
  }

  /// Rewrites each index as `column_of(index)`, and drops the elements for which that is -1.
  /// Returns how many were dropped.
  template <class ColumnOf>
  Index renumber(const ColumnOf& column_of) {
    Index kept = 0;
    for (Index row = 0, at = 0; row < labels.rows(); row_starts[++row] = kept) {
      for (const Index end = row_starts[row + 1]; at < end; ++at) {
        const Index column = column_of(indices[at]);
        indices[kept] = static_cast<std::int32_t>(column);
        values[kept] = values[at];
        kept += column >= 0 ? 1 : 0;
      }
    }
    return std::ssize(values) - kept;
  }
};

class SparseFile {
 public:
  virtual ~SparseFile() = default;

  /// These two are as a TableFile's.
  virtual void take_share(Shard share) = 0;
  [[nodiscard]] virtual const Dataset* stored() const { return nullptr; }

  /// `origin` must have one slot, and outlive the blocks' places. With `labelled_only`, returns the
  /// number of lines that were dropped for having no label.
  virtual Index scan(const Origin& origin, const ReadingPlan& plan, bool labelled_only, int threads,
                     const std::function<Step(SparseBlock&)>& work) = 0;
};

std::unique_ptr<SparseFile> open_libsvm_text(TextStream text);

}  // namespace fastlogit
