// NumPy's .npy format, versions 1 to 3: a magic string, a Python dictionary, then the elements.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fastlogit/matrix.h"

namespace fastlogit {

bool is_npy(std::string_view bytes);

/// A matrix, or a vector taken as one column.
struct NpyArray {
  /// Throws InputError unless `bytes` is a whole, non-empty array of real numbers or booleans.
  static NpyArray parse(std::string_view bytes);

  /// Whether `view` gives the elements as they lie: aligned floats in this machine's byte order.
  [[nodiscard]] bool native() const;

  /// Copies `count` elements, `step` apart and starting at element `first`, to `out`.
  template <Real T>
  void convert(Index first, Index step, Index count, T* out) const;

  MatrixView view;  ///< Its precision is float32 for float32 elements, and otherwise float64.
  int dimensions = 2;
  char kind = 'f';  ///< f, i, u or b.
  int element_bytes = 8;
  bool swapped = false;
};

/// The bytes that go before the elements of a row-major array.
std::string npy_header(Precision precision, const std::vector<Index>& shape);

}  // namespace fastlogit
