// Parquet and Arrow files, through Arrow C++.
#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/properties.h>

#include <algorithm>
#include <optional>
#include <ranges>

#include "core/arrow_module.h"
#include "fastlogit/error.h"

namespace fastlogit {
namespace {

using Batch = std::shared_ptr<arrow::RecordBatch>;

void check(const arrow::Status& status) {
  if (status.IsOutOfMemory()) throw MachineError("out of memory");
  if (!status.ok()) throw InputError("Arrow cannot read it: " + status.message());
}

template <class T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return result.MoveValueUnsafe();
}

ColumnarField::Kind kind_of(const arrow::DataType& type) {
  using Kind = ColumnarField::Kind;
  const arrow::Type::type id = type.id();
  if (id == arrow::Type::DICTIONARY)
    return kind_of(*static_cast<const arrow::DictionaryType&>(type).value_type());
  if (id == arrow::Type::FLOAT || id == arrow::Type::HALF_FLOAT) return Kind::float32;
  if (arrow::is_integer(id) && type.bit_width() <= 16) return Kind::short_integer;
  if (arrow::is_decimal(id)) return Kind::decimal;
  if (arrow::is_numeric(id)) return Kind::number;
  if (arrow::is_base_binary_like(id) || arrow::is_binary_view_like(id)) return Kind::string;
  return arrow::compute::CanCast(type, *arrow::large_utf8()) ? Kind::other_text : Kind::nested;
}

ColumnCells cells_of(const arrow::Array& column, bool as_text) {
  // A file's offsets and dictionary indices are not checked when it is read.
  if (!arrow::is_primitive(column.type_id())) check(column.ValidateFull());
  // Arrow cannot look up string views, which polars gives its dictionaries.
  if (column.type_id() == arrow::Type::DICTIONARY) {
    const auto& coded = static_cast<const arrow::DictionaryArray&>(column);
    if (arrow::is_binary_view_like(coded.dictionary()->type_id())) {
      const auto texts = checked(arrow::compute::Cast(*coded.dictionary(), arrow::large_binary()));
      return cells_of(*checked(arrow::DictionaryArray::FromArrays(coded.indices(), texts)),
                      as_text);
    }
  }
  // As in text, an integer beyond 2^53 is rounded, and bytes that are not UTF-8 are refused later.
  const auto cast =
      checked(arrow::compute::Cast(column, as_text ? arrow::large_utf8() : arrow::float64(),
                                   arrow::compute::CastOptions::Unsafe()));
  const arrow::ArrayData& data = *cast->data();
  return {as_text ? nullptr : data.GetValues<double>(1),
          as_text ? data.GetValues<char>(2, 0) : nullptr,
          as_text ? data.GetValues<std::int64_t>(1) : nullptr,
          cast->null_count() > 0 ? cast->null_bitmap_data() : nullptr,
          data.offset,
          cast};
}

class ArrowFile : public ColumnarFile {
 public:
  std::function<ColumnarRun()> read(std::vector<WantedColumn> wanted, Index first, Index end,
                                    Index most) final {
    std::vector<int> columns(std::from_range,
                             wanted | std::views::transform(&WantedColumn::column));
    std::ranges::sort(columns);
    columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
    for (WantedColumn& each : wanted)
      each.column = std::ranges::lower_bound(columns, each.column) - columns.begin();

    Batches batches = batches_of(columns, first, end);
    return [=, shared = std::make_shared<const std::vector<WantedColumn>>(std::move(wanted)),
            batch = Batch()]() mutable -> ColumnarRun {
      while (first < end && (!batch || batches.first_row + batch->num_rows() <= first)) {
        batches.first_row += batch ? batch->num_rows() : 0;
        batch = batches.next();
        if (!batch) return {};
        check(batch->Validate());
      }
      if (first >= end) return {};
      const Index start = first - batches.first_row;
      const Index rows = std::min({most, end - first, batch->num_rows() - start});
      first += rows;
      return {rows, [shared, batch, start, rows] {
                std::vector<ColumnCells> cells;
                for (const auto& [column, as_text] : *shared)
                  cells.push_back(cells_of(
                      *batch->column(static_cast<int>(column))->Slice(start, rows), as_text));
                return cells;
              }};
    };
  }

 protected:
  struct Batches {
    std::function<Batch()> next;  ///< Null after the last.
    Index first_row = 0;
  };

  explicit ArrowFile(std::string_view bytes) : bytes_(std::make_shared<arrow::Buffer>(bytes)) {}

  /// Of the columns, which rise. They may start before `first`.
  virtual Batches batches_of(const std::vector<int>& columns, Index first, Index end) = 0;

  [[nodiscard]] auto source() const { return std::make_shared<arrow::io::BufferReader>(bytes_); }

  void describe(const arrow::Schema& schema) {
    for (const auto& field : schema.fields())
      fields.push_back({field->name(), kind_of(*field->type()), field->type()->name()});
  }

 private:
  std::shared_ptr<arrow::Buffer> bytes_;
};

class ParquetFile final : public ArrowFile {
 public:
  explicit ParquetFile(std::string_view bytes) : ArrowFile(bytes) {
    parquet::ArrowReaderProperties properties(true);
    properties.set_pre_buffer(false);  // That would hold every row group at once.
    parquet::ReaderProperties pages = parquet::default_reader_properties();
    pages.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(source(), pages));
    reader_ = checked(builder.properties(properties)->Build());
    std::shared_ptr<arrow::Schema> schema;
    check(reader_->GetSchema(&schema));
    describe(*schema);
  }

  Index count_rows() override { return reader_->parquet_reader()->metadata()->num_rows(); }

 private:
  Batches batches_of(const std::vector<int>& columns, Index first, Index end) override {
    const auto metadata = reader_->parquet_reader()->metadata();
    std::vector<int> groups;
    Index first_row = 0;
    for (Index group = 0, row = 0; group < metadata->num_row_groups() && row < end; ++group) {
      row += metadata->RowGroup(static_cast<int>(group))->num_rows();
      if (row <= first) first_row = row;
      if (row > first) groups.push_back(static_cast<int>(group));
    }
    // Parquet numbers the leaves of its schema, and a nested column has several.
    std::vector<int> leaves(columns.size());
    std::transform(columns.begin(), columns.end(), leaves.begin(), [&](int column) {
      return reader_->manifest().schema_fields[column].column_index;
    });
    constexpr Index kBatchCells = 1 << 19;
    reader_->set_batch_size(
        std::max<Index>(std::min(kBatchCells / std::ssize(columns), end - first), 256));
    const std::shared_ptr<arrow::RecordBatchReader> batches =
        checked(reader_->GetRecordBatchReader(groups, leaves));
    return {[batches] { return checked(batches->Next()); }, first_row};
  }

  std::unique_ptr<parquet::arrow::FileReader> reader_;
};

class IpcFile final : public ArrowFile {
 public:
  explicit IpcFile(std::string_view bytes)
      : ArrowFile(bytes), indexed_(bytes.starts_with("ARROW1")) {
    describe(indexed_ ? *checked(arrow::ipc::RecordBatchFileReader::Open(source()))->schema()
                      : *checked(arrow::ipc::RecordBatchStreamReader::Open(source()))->schema());
  }

  Index count_rows() override {
    Index rows = 0;
    for (const Batches all = batches_of({0}, 0, 0); const Batch batch = all.next();)
      rows += batch->num_rows();
    return rows;
  }

 private:
  Batches batches_of(const std::vector<int>& columns, Index /*first*/, Index /*end*/) override {
    arrow::ipc::IpcReadOptions options;
    options.included_fields = columns;
    if (!indexed_) {
      return {[reader = checked(arrow::ipc::RecordBatchStreamReader::Open(source(), options))] {
        return checked(reader->Next());
      }};
    }
    return {[reader = checked(arrow::ipc::RecordBatchFileReader::Open(source(), options)),
             next = 0]() mutable {
      return next < reader->num_record_batches() ? checked(reader->ReadRecordBatch(next++))
                                                 : nullptr;
    }};
  }

  bool indexed_;
};

std::unique_ptr<ColumnarFile> open_file(std::string_view bytes) {
  if (bytes.starts_with("PAR1")) return std::make_unique<ParquetFile>(bytes);
  return std::make_unique<IpcFile>(bytes);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* fastlogit_arrow_module(const char* version) {
  static ArrowModule module{open_file};
  return std::string_view(version) == FASTLOGIT_VERSION ? &module : nullptr;
}

}  // namespace fastlogit
