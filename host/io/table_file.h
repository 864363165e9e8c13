// What the readers of all formats have in common. Errors are InputError, with the file's name.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "core/pipeline.h"
#include "io/input.h"
#include "io/libsvm.h"
#include "io/text_stream.h"
#include "table/block.h"

namespace fastlogit {

/// What a model or an earlier file says of this one.
struct Expectation {
  /// Whether these cells are a header, if it can tell.
  std::function<std::optional<bool>(const std::vector<std::string>&)> is_header;
  std::optional<DecimalMark> mark;
  Index columns = 0;  ///< At least.
};

/// Runs on any thread. The block lasts until the step that it returns has run, in the file's order.
using BlockWork = std::function<Step(Block&)>;

class TableFile {
 public:
  virtual ~TableFile() = default;

  /// Leaves only a share of the rows to be read.
  virtual void take_share(Shard share) = 0;

  /// Settles `kinds` and `precision`, if they depend on which columns are the inputs.
  virtual void examine(const std::vector<Index>& /*inputs*/) {}

  /// The whole data set, if the file is of our binary form.
  [[nodiscard]] virtual const Dataset* stored() const { return nullptr; }

  /// Reads the slots and kept columns that the caller has set in `origin`.
  virtual void scan(const ReadingPlan& plan, int threads, const BlockWork& work) = 0;

  /// The columns as one matrix, if the file is one; `owner` keeps its memory.
  virtual std::optional<MatrixView> matrix(const std::vector<Index>& /*columns*/,
                                           Precision /*precision*/, int /*threads*/,
                                           Dataset& /*owner*/) const {
    return std::nullopt;
  }

  /// Shared, so that messages can name places after the file is closed.
  std::shared_ptr<Origin> origin = std::make_shared<Origin>();
  std::vector<CellKind> kinds;  ///< What the first rows hold in each column.
  Precision precision = Precision::float64;
  std::vector<std::string> notes;
};

bool is_columnar(Input& input);
std::unique_ptr<TableFile> open_columnar_table(Input input);
std::unique_ptr<TableFile> open_text_table(TextStream text, const FileOptions& options,
                                           const Expectation& expected);

/// A file of any format: a table, or else LIBSVM text.
struct DataFile {
  static DataFile open(const std::string& path, const FileOptions& options,
                       const Expectation& expected = {});

  [[nodiscard]] const Dataset* stored() const { return table ? table->stored() : libsvm->stored(); }

  FileFormat format = FileFormat::table;
  std::string name;
  std::unique_ptr<TableFile> table;
  std::unique_ptr<SparseFile> libsvm;
};

/// Throws InputError if there are no paths, or an option is out of its range.
void validate(const Paths& paths, const FileOptions& options);

/// Says that a row is a header if any of its cells is one of these names, in any letter case.
Expectation expect_names(std::span<const std::string> names);

}  // namespace fastlogit
