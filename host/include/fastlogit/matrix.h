#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <type_traits>

#pragma GCC visibility push(default)
namespace fastlogit {

/// Sizes and offsets. Matrices may hold more than 2^31 elements.
using Index = std::int64_t;

enum class Precision { float32, float64 };
enum class Layout { row_major, column_major, sparse_rows };

template <class T>
concept Real = std::is_same_v<T, float> || std::is_same_v<T, double>;

template <Real T>
inline constexpr Precision precision_of =
    std::is_same_v<T, float> ? Precision::float32 : Precision::float64;

/// A borrowed matrix. Its owner must outlive every use of the view.
struct MatrixView {
  const void* data = nullptr;
  Precision precision = Precision::float64;
  Index rows = 0;
  Index columns = 0;
  Layout layout = Layout::row_major;
  /// Elements from one row to the next (row-major) or one column to the next (column-major).
  Index stride = 0;
  /// For sparse rows (CSR): row i holds the elements from `row_starts[i]` up to `row_starts[i +
  /// 1]`, and `indices` gives each element's column, in rising order within a row.
  const Index* row_starts = nullptr;
  const std::int32_t* indices = nullptr;
  /// The GPU whose memory holds a dense matrix. Work on CUDA's legacy default stream may still be
  /// writing it. Only a Dataset's `x` may be there.
  std::optional<int> gpu = std::nullopt;

  /// A view of `rows * columns` elements with no gaps.
  template <Real T>
  static MatrixView of(const T* data, Index rows, Index columns,
                       Layout layout = Layout::row_major) {
    const Index stride = layout == Layout::row_major ? columns : rows;
    return {data, precision_of<T>, rows, columns, layout, stride};
  }

  template <Real T>
  static MatrixView sparse(const T* values, const std::int32_t* indices, const Index* row_starts,
                           Index rows, Index columns) {
    return {values, precision_of<T>, rows, columns, Layout::sparse_rows, 0, row_starts, indices};
  }

  [[nodiscard]] bool is_sparse() const { return layout == Layout::sparse_rows; }

  /// The number of elements that are stored.
  [[nodiscard]] Index elements() const {
    return is_sparse() ? row_starts[rows] - row_starts[0] : rows * columns;
  }

  /// For dense layouts.
  [[nodiscard]] Index offset(Index row, Index column) const {
    return layout == Layout::row_major ? row * stride + column : column * stride + row;
  }

  [[nodiscard]] MatrixView slice(Index first, Index count) const {
    MatrixView part = *this;
    part.rows = count;
    if (is_sparse()) {
      part.row_starts += first;
    } else if (data != nullptr) {
      part.data = static_cast<const char*>(data) +
                  offset(first, 0) * (precision == Precision::float32 ? 4 : 8);
    }
    return part;
  }

  [[nodiscard]] double element(Index position) const {
    return precision == Precision::float32 ? static_cast<const float*>(data)[position]
                                           : static_cast<const double*>(data)[position];
  }

  [[nodiscard]] double at(Index row, Index column) const {
    if (!is_sparse()) return element(offset(row, column));
    const std::int32_t* end = indices + row_starts[row + 1];
    const std::int32_t* found = std::lower_bound(indices + row_starts[row], end, column);
    return found != end && *found == column ? element(found - indices) : 0;
  }
};

}  // namespace fastlogit
#pragma GCC visibility pop
