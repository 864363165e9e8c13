// A Parquet or Arrow file as a table. Text cells mean what they would in a text table.

#include <cmath>
#include <format>
#include <utility>

#include "core/arithmetic.h"
#include "core/arrow_module.h"
#include "core/modules.h"
#include "core/number_text.h"
#include "core/quotas.h"
#include "io/first_rows.h"
#include "io/scanner.h"
#include "io/table_file.h"
#include "table/limits.h"

namespace fastlogit {
namespace {

using FieldKind = ColumnarField::Kind;

const ArrowModule& arrow_module() {
  static const void* const module =
      load_module({"arrow", "Parquet and Arrow", "FASTLOGIT_ARROW_MODULE", "Arrow C++"});
  return *static_cast<const ArrowModule*>(module);
}

bool are_plain(const ColumnCells& cells, Index rows, double largest) {
  if (cells.numbers == nullptr || cells.present != nullptr) return false;
  return std::all_of(cells.numbers, cells.numbers + rows,
                     [&](double value) { return std::abs(value) <= largest; });
}

class ColumnarTable final : public TableFile {
 public:
  explicit ColumnarTable(Input input)
      : bytes_(input.whole()),
        file_(blaming(input.name(), [&] { return arrow_module().open(bytes_.bytes); })) {
    if (file_->fields.empty() || std::ssize(file_->fields) > kMostTextColumns)
      throw InputError(
          std::format("{}: it must have from 1 to {} columns", input.name(), kMostTextColumns));
    *origin = {
        .file = input.name(), .unit = "row", .header = {.named = true}, .mark = DecimalMark::point};
    Header& header = origin->header;
    for (const ColumnarField& field : file_->fields) {
      if (field.kind == FieldKind::nested)
        header.unreadable[header.size()] = "of the type " + field.type;
      // pandas stores an index that has no name under this one, after the last column.
      if (field.name.starts_with("__index_level_"))
        header.unreadable[header.size()] = "an index with no name";
      Place{origin.get(), 0, header.size()}.require_utf8(field.name);
      header.names.push_back(field.name.empty() ? Header::default_name(header.size()) : field.name);
      kinds.push_back(field.kind <= FieldKind::decimal ? CellKind::number : CellKind::text);
    }
    header.indexed = file_->fields[0].name.empty() || header.names[0] == "Unnamed: 0";
  }

  void take_share(Shard share) override {
    const Index rows = blaming(origin->file, [&] { return file_->count_rows(); });
    first_ = share.first_of(rows);
    end_ = share.end_of(rows);
  }

  void examine(const std::vector<Index>& inputs) override {
    std::vector<WantedColumn> strings;
    std::map<FieldKind, Index> counts;
    for (const Index column : inputs) {
      const FieldKind kind = file_->fields[column].kind;
      ++counts[kind];
      if (kind == FieldKind::string) strings.push_back({column, true});
    }
    if (counts[FieldKind::float32] > 0 &&
        counts[FieldKind::number] + counts[FieldKind::decimal] == 0)
      precision = Precision::float32;
    if (strings.empty()) return;

    constexpr Index kFirstRows = 1000;
    std::vector<Record> records;
    blaming(origin->file, [&] {
      const auto next = file_->read(strings, 0, kFirstRows, kFirstRows);
      for (ColumnarRun run = next(); run.rows > 0; run = next()) {
        const std::vector<ColumnCells> cells = run.cells();
        for (Index i = 0; i < run.rows; ++i) {
          Record& record = records.emplace_back();
          for (const ColumnCells& column : cells)
            record.cells.emplace_back(trimmed(column.text_of(i)));
        }
      }
    });
    const std::vector<CellKind> found = find_kinds(records, std::ssize(strings), origin->mark);
    for (std::size_t k = 0; k < strings.size(); ++k) kinds[strings[k].column] = found[k];
  }

  void scan(const ReadingPlan& plan, int threads, const BlockWork& work) override {
    origin->require_readable();
    std::vector<WantedColumn> wanted;
    for (const Index column : origin->slots) {
      wanted.push_back({column, file_->fields[column].kind > FieldKind::number ||
                                    plan.kinds[wanted.size()] == CellKind::text});
    }
    for (const Index column : origin->kept) wanted.push_back({column, true});
    const Index run_rows = std::max<Index>((1 << 16) / std::ssize(wanted), 64);
    const auto next =
        blaming(origin->file, [&] { return file_->read(wanted, first_, end_, run_rows); });

    std::vector<Block> blocks(threads);
    Index row = first_;
    run_pipeline(threads, [&](int worker) -> Work {
      const ColumnarRun run = blaming(origin->file, next);
      if (run.rows == 0) return {};
      return [&, run, worker, first = std::exchange(row, row + run.rows)] {
        blocks[worker].start(*origin, plan);
        fill(blocks[worker], blaming(origin->file, run.cells), first, run.rows, plan.largest);
        return work(blocks[worker]);
      };
    });
  }

 private:
  void fill(Block& block, const std::vector<ColumnCells>& columns, Index first, Index rows,
            double largest) const {
    std::vector<std::pair<Index, const double*>> plain;
    std::vector<Index> others;
    for (Index slot = 0; slot < block.width(); ++slot) {
      if (are_plain(columns[slot], rows, largest)) {
        plain.emplace_back(slot, columns[slot].numbers);
      } else {
        others.push_back(slot);
      }
    }
    for (Index i = 0; i < rows; ++i) {
      double* row = block.add_row(first + i + 1);
      for (const auto& [slot, numbers] : plain) row[slot] = numbers[i];
      for (const Index slot : others) {
        const ColumnCells& cells = columns[slot];
        if (cells.numbers == nullptr || !cells.has(i)) {
          row[slot] = block.cell(slot, trimmed(cells.text_of(i)));
        } else {
          const double value = cells.numbers[i];
          row[slot] = std::abs(value) <= largest ? value : block.cell(slot, format_number(value));
        }
      }
      for (std::size_t k = 0; k < origin->kept.size(); ++k) {
        block.kept.emplace_back(columns[block.width() + k].text_of(i));
        Place{origin.get(), first + i + 1, origin->kept[k]}.require_utf8(block.kept.back());
      }
    }
  }

  WholeFile bytes_;
  std::unique_ptr<ColumnarFile> file_;
  Index first_ = 0;
  Index end_ = kUnlimited;
};

}  // namespace

bool is_columnar(Input& input) {
  using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace)
  // A Parquet file's first page or its footer, and each message of an Arrow stream, start so.
  const std::string_view start = input.peek(8);
  return start.starts_with("PAR1\x15") || start.starts_with("ARROW1\0\0"sv) ||
         start.starts_with("\xFF\xFF\xFF\xFF");
}

std::unique_ptr<TableFile> open_columnar_table(Input input) {
  return std::make_unique<ColumnarTable>(std::move(input));
}

}  // namespace fastlogit
