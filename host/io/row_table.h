// A table whose rows are numbers that can be read in any order.
#pragma once

#include "io/table_file.h"

namespace fastlogit {

class RowTable : public TableFile {
 public:
  void take_share(Shard share) override {
    take_rows(share.first_of(all_rows), share.end_of(all_rows));
  }
  void take_rows(Index first, Index end) {
    first_ = first;
    end_ = end;
  }
  void scan(const ReadingPlan& plan, int threads, const BlockWork& work) override;

  Index all_rows = 0;

 protected:
  /// Writes a value for each column: NaN if it is missing.
  virtual void read_row(Index row, double* values) const = 0;

  /// For each column, the texts that its values number, or null. Empty if no column has any.
  std::vector<const std::vector<std::string>*> texts_;
  Index first_ = 0;
  Index end_ = 0;

 private:
  void fill(Block& block, Index first, Index end, double largest) const;
  [[nodiscard]] std::string spell(Index column, double value) const;
};

std::unique_ptr<RowTable> open_npy_table(Input input);

/// Scans runs of `run` rows, from `first` up to `end`, with `fill(first, end, worker)`.
void scan_runs(Index first, Index end, Index run, int threads,
               const std::function<Step(Index, Index, int)>& fill);

}  // namespace fastlogit
