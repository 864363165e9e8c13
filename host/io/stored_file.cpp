#include "io/stored_file.h"

#include <atomic>
#include <cmath>
#include <format>

#include "core/row_sample.h"
#include "core/sparse_rows.h"
#include "core/text.h"
#include "core/threads.h"
#include "io/container.h"
#include "table/model_check.h"

namespace fastlogit {
namespace {

constexpr std::string_view kDataFormat = "fastlogit-data";
constexpr int kDataVersion = 1;

OrderedJson json_of(const Reading& reading) {
  OrderedJson json = {{"unlabelled_rows", reading.unlabelled_rows},
                      {"incomplete_rows", reading.incomplete_rows},
                      {"weightless_rows", reading.weightless_rows},
                      {"left_out", OrderedJson::array()},
                      {"filled", OrderedJson::array()}};
  for (const auto& [column, reason] : reading.left_out)
    json["left_out"].push_back({{"column", column}, {"reason", reason}});
  for (const auto& [column, cells] : reading.filled)
    json["filled"].push_back({{"column", column}, {"cells", cells}});
  return json;
}

Reading reading_from(const Json& json) {
  Reading reading{.unlabelled_rows = count_field(json, "unlabelled_rows", INT64_MAX),
                  .incomplete_rows = count_field(json, "incomplete_rows", INT64_MAX),
                  .weightless_rows = count_field(json, "weightless_rows", INT64_MAX)};
  for (const Json& entry : member(json, "left_out"))
    reading.left_out.push_back(
        {field<std::string>(entry, "column"), field<std::string>(entry, "reason")});
  for (const Json& entry : member(json, "filled"))
    reading.filled.push_back(
        {field<std::string>(entry, "column"), count_field(entry, "cells", INT64_MAX)});
  return reading;
}

/// The rules that a model's names and table must keep hold for a data set's too.
void check_names(const Dataset& data) {
  check_encoding({.loss = data.classes.empty() ? Loss::squared : Loss::logistic,
                  .classes = data.classes,
                  .features = data.features,
                  .table = data.table});
  const std::vector<InputColumn>& inputs = data.table.inputs;
  if (std::ranges::any_of(inputs, [](const InputColumn& input) { return input.baseline; }))
    throw InputError("the binary form holds every level, so it takes no baselines");
  if (data.table.index_base ? !data.x.is_sparse()
                            : std::ssize(data.columns) != data.table.columns ||
                                  data.weights_column >= data.table.columns)
    throw InputError("its columns do not match its table");
}

MatrixView matrix_in(const Container& file, Index columns) {
  const Index rows = count_field(file.header, "rows", Index{1} << 48);
  const auto precision = named_field<Precision>(file.header, "precision");
  if (rows == 0 || columns == 0) throw InputError("it is empty");
  if (!file.has("row_starts"))
    return {file.elements("values", rows, columns * bytes_of(precision)),
            precision,
            rows,
            columns,
            Layout::row_major,
            columns};
  const auto* starts =
      static_cast<const Index*>(file.elements("row_starts", rows + 1, sizeof(Index)));
  if (starts[0] != 0 || !std::is_sorted(starts, starts + rows + 1))
    throw InputError("its rows are out of order");
  return {file.elements("values", starts[rows], bytes_of(precision)),
          precision,
          rows,
          columns,
          Layout::sparse_rows,
          0,
          starts,
          static_cast<const std::int32_t*>(
              file.elements("indices", starts[rows], sizeof(std::int32_t)))};
}

/// Rows with gaps, or in columns, are gathered a run at a time.
void write_dense_rows(const Dataset& data, OutputFile& file) {
  const Index row_bytes = data.x.columns * bytes_of(data.x.precision);
  const Index run = divide_up(256 << 10, row_bytes);
  std::vector<KeptRow> rows;
  for (Index first = 0; first < data.x.rows; first += run) {
    rows.clear();
    for (Index i = first; i < std::min(first + run, data.x.rows); ++i) rows.push_back({i, 1});
    const OwnedProblem copy = copy_rows({data.x, data.labels}, rows, 1);
    file.write({static_cast<const char*>(copy.problem.x.data), rows.size() * row_bytes});
  }
}

}  // namespace

Dataset read_stored(Input& input) try {
  const Container file(input, kDataFormat, kDataVersion);
  const Json& header = file.header;
  Dataset data{.classes = field<std::vector<std::string>>(header, "classes"),
               .features = field<std::vector<std::string>>(header, "features"),
               .table = table_from(member(header, "table")),
               .source = input.name(),
               .label = field<std::string>(header, "label"),
               .reading = reading_from(member(header, "reading")),
               .storage = {file.file.owner},
               .columns = field<std::vector<std::string>>(header, "columns")};
  if (header.contains("weights_column"))
    data.weights_column = std::max<Index>(count_field(header, "weights_column") - 1, 0);
  data.x = matrix_in(file, std::ssize(data.features));
  data.labels = file.elements("labels", data.x.rows, bytes_of(data.x.precision));
  if (data.weights_column)
    data.weights = file.elements("weights", data.x.rows, bytes_of(data.x.precision));
  check_names(data);
  return data;
} catch (const InputError& error) {
  throw InputError(
      std::format("{}: not a valid data file: {}", input.name(), printable(error.what())));
}

Dataset checked_rows(Dataset data, Index first, Index end) {
  const Problem rows = Problem{data.x, data.labels, data.weights}.slice(first, end - first);
  data.x = rows.x;
  data.labels = rows.labels;
  data.weights = rows.row_weights;

  std::atomic<bool> valid = true;
  const auto classes = static_cast<double>(data.classes.size());
  parallel_for_rows(data.x.rows, 1 << 16, default_threads(), [&](Index start, Index count) {
    with_type(data.x.precision, [&]<class T>(T /*zero*/) {
      for (Index i = start; i < start + count; ++i) {
        const T label = static_cast<const T*>(rows.labels)[i];
        const T weight = rows.weight_of<T>(i);
        const bool known = classes == 0 ? std::isfinite(label)
                                        : label >= 0 && label < classes &&
                                              label == static_cast<T>(static_cast<int>(label));
        if (!known || !(weight >= 0 && std::isfinite(weight))) valid = false;
      }
    });
  });
  blaming(data.source + ": not a valid data file", [&] {
    if (!valid) throw InputError("a label or a weight is out of its range");
    if (data.x.is_sparse()) require_sorted_rows(data.x);
  });
  return data;
}

void save_data(const Dataset& data, const std::string& path) {
  const MatrixView& x = data.x;
  if (data.labels == nullptr || x.gpu || data.other_rows > 0 ||
      (x.is_sparse() && x.row_starts[0] != 0))
    throw InputError(data.source + ": only a whole, labelled data set in host memory can be saved");
  Dataset named = data;
  if (named.columns.empty() && !data.table.index_base)
    named.columns = Header::unnamed(data.table.columns).names;
  if (data.weights != nullptr && !data.weights_column) {
    named.weights_column = named.table.columns++;
    named.columns.emplace_back("weight");
  }
  check_names(named);

  OrderedJson header = {{"format", kDataFormat}, {"version", kDataVersion},
                        {"rows", x.rows},        {"precision", name_of(x.precision)},
                        {"label", data.label},   {"classes", data.classes}};
  if (named.weights_column) header["weights_column"] = *named.weights_column + 1;
  header["reading"] = json_of(data.reading);
  header["table"] = json_of(named.table);
  header["columns"] = named.columns;
  header["features"] = data.features;

  const Index element = bytes_of(x.precision);
  std::vector arrays = {ArrayToWrite::of("labels", data.labels, x.rows * element)};
  if (data.weights != nullptr)
    arrays.push_back(ArrayToWrite::of("weights", data.weights, x.rows * element));
  if (x.is_sparse()) {
    arrays.push_back(
        ArrayToWrite::of("row_starts", x.row_starts, (x.rows + 1) * Index{sizeof(Index)}));
    arrays.push_back(
        ArrayToWrite::of("indices", x.indices, x.elements() * Index{sizeof(std::int32_t)}));
  }
  arrays.push_back(ArrayToWrite::of("values", x.data, x.elements() * element));
  if (x.layout == Layout::column_major || (!x.is_sparse() && x.stride != x.columns))
    arrays.back().write = [&](OutputFile& file) { write_dense_rows(data, file); };
  write_container(path, std::move(header), arrays);
}

}  // namespace fastlogit
