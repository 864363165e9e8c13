#pragma once

#include <memory>

#include "core/growing_memory.h"

namespace fastlogit {

/// Joins runs of rows, all row-major or all sparse, into one matrix.
class MatrixBuilder {
 public:
  explicit MatrixBuilder(Precision precision, Index columns = 0)
      : view_{.precision = precision, .columns = columns, .stride = columns} {}

  void append(const MatrixView& rows);

  /// Lasts until the next `append`. It is as wide as the widest run.
  [[nodiscard]] const MatrixView& view() const { return view_; }
  [[nodiscard]] GrowingMemory& values() { return values_; }
  [[nodiscard]] std::int32_t* indices() { return indices_.data<std::int32_t>(); }

  /// Keeps only the dense rows for which `keep` is not 0.
  void filter(const char* keep);

 private:
  MatrixView view_;
  GrowingMemory values_;
  GrowingMemory indices_;
  GrowingMemory row_starts_;
};

}  // namespace fastlogit
