// Reads text tables, LIBSVM files, .npy matrices, Parquet, Arrow and our own binary form.
// docs/files.md has the rules. Errors are InputError, with the file, line and column.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "fastlogit/dataset.h"

#pragma GCC visibility push(default)
namespace fastlogit {

/// One file, or several that make one data set. "-" is standard input.
struct Paths : std::vector<std::string> {
  Paths() = default;
  Paths(std::initializer_list<std::string> paths) : vector(paths) {}
  Paths(const std::string& path) : vector{path} {}  // NOLINT(google-explicit-constructor)
  Paths(const char* path) : vector{path} {}         // NOLINT(google-explicit-constructor)
};

/// For messages.
std::string name_of_files(const Paths& paths);

enum class FileFormat { table, libsvm, npy };
enum class DecimalMark { point, comma };

/// What is not given is judged from a file's first rows.
struct FileOptions {
  std::optional<bool> header;
  /// For training. Default: a .npy file's own, and float64 for text.
  std::optional<Precision> precision;
  std::optional<int> threads;
  std::optional<FileFormat> format;
  std::optional<char> separator;  ///< A space stands for any run of spaces and tabs.
  std::optional<DecimalMark> decimal;
  std::optional<Index> skip;            ///< The lines above the header, or above the first row.
  std::optional<bool> comments;         ///< Whether every line that starts with # is one, or none.
  std::optional<std::string> encoding;  ///< A name that iconv knows. Default: UTF-8.
  std::optional<Index> index_base;      ///< The first LIBSVM index: 0 or 1.
  Index piece_bytes = 1 << 19;          ///< The text that a thread takes at a time.
};

/// Which categories have no feature for their first level. `baselines_for` knows which suits a fit.
enum class Baselines { none, all, after_first };

/// A share of each class, drawn at random.
struct Holdout {
  double share = 0.2;
  std::uint64_t seed = 0;
};

/// A column is a name, or a number that counts from 1.
struct ColumnOptions {
  std::optional<std::string> label;       ///< Default: the last column.
  std::optional<std::string> label_file;  ///< A .npy vector, in place of a label column.
  std::optional<std::string> positive;    ///< Default: the class that sorts last.
  /// Default: every other column that is not an identifier, free text or a date.
  std::vector<std::string> features;
  std::vector<std::string> ignore;
  std::vector<std::string> categorical;
  std::optional<std::string> weights;
  /// Default: `mean` for text, and `error` for .npy, which can then be used where it is mapped.
  std::optional<Missing> missing;
  LetterCase letter_case = LetterCase::error;
  Baselines baselines = Baselines::none;
  /// Levels and means then come from the other rows alone.
  std::optional<Holdout> holdout;
};

/// In a cluster, each process reads its share of the files or of their rows, and all agree on the
/// columns, levels and classes.
Dataset read_training_data(const Paths& paths, Loss loss = Loss::logistic,
                           const ColumnOptions& columns = {}, const FileOptions& file = {},
                           const Cluster& cluster = {});

/// Writes the binary form, which is read with no parsing. The data must have labels, and must have
/// been read with no baselines.
void save_data(const Dataset& data, const std::string& path);

/// Where a batch's labels and weights are. The label is by default where it was in training.
struct BatchLabels {
  std::optional<std::string> column;
  std::optional<std::string> file;  ///< A .npy vector.
  std::optional<std::string> weights;
};

struct BatchOptions {
  std::vector<std::string> keep;   ///< Columns whose text is wanted too.
  std::optional<Missing> missing;  ///< These two default to what training had.
  std::optional<LetterCase> letter_case;
  /// If given, a batch has labels and weights by the time that its step runs. A label is a position
  /// in the model's classes, and a row without one has weight 0.
  std::optional<BatchLabels> labels;
};

/// A run of rows, encoded for a model. It lasts until its step has run.
struct Batch {
  Dataset data;
  std::vector<Index> incomplete;  ///< Rows that should get no result, under Missing::drop.
  std::vector<std::string> kept_names;
  std::vector<std::string> kept;  ///< Row by row.
};

/// Called on several threads at once, and perhaps twice for the same rows, so it should only
/// compute. The steps that it returns run one at a time, in the order of the rows, and once for
/// each row.
using BatchWork = std::function<std::function<void()>(const Batch&)>;

/// Reads in constant memory. Columns are found by name if both the model and the file have names,
/// or else by position. Returns notes for the user, such as counts of unseen levels.
std::vector<std::string> read_in_batches(const Paths& paths, const Model& model,
                                         const BatchWork& work, const BatchOptions& options = {},
                                         const FileOptions& file = {});

/// All the batches as one. An incomplete row is an error.
Dataset read_prediction_data(const Paths& paths, const Model& model, const FileOptions& file = {});

}  // namespace fastlogit
#pragma GCC visibility pop
