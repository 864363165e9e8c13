// What the Arrow module offers the host. Nothing here needs an Arrow header. Errors are InputError,
// without the file's name.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "fastlogit/matrix.h"

namespace fastlogit {

struct ColumnarField {
  enum class Kind {
    float32,
    short_integer,  ///< Float32 holds it exactly.
    number,
    decimal,  ///< It is read as text, since Arrow's own conversion does not round correctly.
    string,
    other_text,  ///< Dates, times and booleans.
    nested,
  };

  std::string name;
  Kind kind = Kind::nested;
  std::string type;
};

struct WantedColumn {
  Index column = 0;
  bool as_text = false;
};

/// Some rows of one column: numbers, or text with the place where each cell starts.
struct ColumnCells {
  const double* numbers = nullptr;
  const char* text = nullptr;
  const std::int64_t* starts = nullptr;
  const std::uint8_t* present = nullptr;  ///< A bit for each cell, or null if all are.
  Index first_bit = 0;
  std::shared_ptr<const void> owner;

  [[nodiscard]] bool has(Index row) const {
    return present == nullptr || (present[(first_bit + row) / 8] >> (first_bit + row) % 8 & 1) != 0;
  }
  [[nodiscard]] std::string_view text_of(Index row) const {
    return has(row) ? std::string_view(text + starts[row], text + starts[row + 1]) : "";
  }
};

struct ColumnarRun {
  Index rows = 0;  ///< 0 after the last.
  /// Converts the wanted columns, on any thread.
  std::function<std::vector<ColumnCells>()> cells;
};

class ColumnarFile {
 public:
  virtual ~ColumnarFile() = default;
  virtual Index count_rows() = 0;

  /// Gives the rows from `first` up to `end`, in runs of at most `most`. Only the wanted columns of
  /// the row groups that hold them are read.
  virtual std::function<ColumnarRun()> read(std::vector<WantedColumn> wanted, Index first,
                                            Index end, Index most) = 0;

  std::vector<ColumnarField> fields;
};

struct ArrowModule {
  /// Parquet, or Arrow's file or stream format. The bytes must outlive the result.
  std::unique_ptr<ColumnarFile> (*open)(std::string_view bytes);
};

}  // namespace fastlogit
