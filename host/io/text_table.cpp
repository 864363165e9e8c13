// Parses the pieces of a text table into blocks.

#include <algorithm>
#include <array>
#include <format>

#include "core/text.h"
#include "io/table_file.h"
#include "io/text_layout.h"

namespace fastlogit {
namespace {

/// What becomes of one column: its slot and its place among the kept columns, or -1.
struct Use {
  int slot = -1;
  int kept = -1;
};

class TextTable final : public TableFile {
 public:
  TextTable(TextStream text, const FileOptions& options, const Expectation& expected)
      : text_(std::move(text)) {
    const TextPiece head = text_.head();
    layout_ = blaming(text_.name(), [&] { return find_layout(head, options, expected); });
    text_.skip_to(layout_.body);
    layout_.dialect.header = layout_.header_line;
    *origin = {.file = text_.name(), .header = std::move(layout_.header), .mark = layout_.mark};
    kinds = std::move(layout_.kinds);
    if (layout_.title_lines > 0) {
      notes.push_back(std::format("{}: passed over {} of title; --skip sets the number",
                                  text_.name(), counted(layout_.title_lines, "line")));
    }
  }

  void take_share(Shard share) override { text_.take_share(share); }

  void scan(const ReadingPlan& plan, int threads, const BlockWork& work) override {
    uses_.assign(origin->header.size(), {});
    for (int k = 0; k < std::ssize(origin->slots); ++k) uses_[origin->slots[k]].slot = k;
    for (int k = 0; k < std::ssize(origin->kept); ++k) uses_[origin->kept[k]].kept = k;
    layout_.dialect.keeps_empty_rows = plan.keeps_empty_rows;
    std::vector<Block> blocks(threads);
    Index comments = 0;
    text_.scan(threads, [&](TextPiece piece, int worker) -> ParsedPiece {
      Block& block = blocks[worker];
      Scanner scanner(piece, layout_.dialect);
      TextPiece rest;
      try {
        parse(scanner, plan, block);
        rest = scanner.rest();
        if (piece.last && block.rows() > 1) refuse_totals(scanner.from_record(), piece.text);
      } catch (const UnfinishedRecord&) {
        rest = scanner.from_record();
        piece.text.remove_suffix(rest.text.size());
        scanner = Scanner(piece, layout_.dialect);
        parse(scanner, plan, block);
      }
      return {rest, [&, step = work(block), count = scanner.comments()](Index offset) {
                block.line_offset = offset;
                comments += count;
                step();
              }};
    });
    if (comments > 0) {
      notes.push_back(
          std::format("{}: passed over {} among the rows; --comments no reads such lines",
                      text_.name(), counted(comments, "# comment")));
    }
  }

 private:
  [[gnu::always_inline]] std::string_view field(Scanner& scanner) const {
    try {
      return scanner.field();
    } catch (const InputError& error) {
      throw InputError(origin->file + ": " + error.what());
    }
  }

  /// A spreadsheet's sums would pass for one more row, and perhaps for one more class.
  void refuse_totals(TextPiece last_record, std::string_view piece) const {
    Scanner scanner(last_record, layout_.dialect);
    std::string first;
    for (scanner.start_record(); first.empty() && scanner.has_field();) first = scanner.field();
    const std::array<std::string_view, 8> names = {"total", "total:",   "totals", "grand total",
                                                   "sum",   "subtotal", "合计",   "总计"};
    if (std::ranges::count(names, lower_case(first)) == 0 ||
        piece.find(first) != piece.rfind(first))
      return;
    throw Place{origin.get(), last_record.line}.error(
        "the last row starts with " + quote(first) +
        ", so it looks like a row of totals; remove it");
  }

  [[noreturn]] void refuse_width(Scanner& scanner, Index column) const {
    while (scanner.has_field()) field(scanner);
    const TextPiece rest = scanner.rest();
    const bool cut = scanner.fields_taken() < std::ssize(uses_) && rest.last && rest.text.empty();
    throw Place{origin.get(), scanner.line(), column}.error(std::format(
        "this line has {} and the table has {}{}", counted(scanner.fields_taken(), "column"),
        uses_.size(), cut ? "; the file may be cut off" : ""));
  }

  void parse(Scanner& scanner, const ReadingPlan& plan, Block& block) const {
    block.start(*origin, plan);
    const double largest = plan.largest;
    const Index kept = std::ssize(origin->kept);
    while (scanner.start_record()) {
      double* row = block.add_row(scanner.line());
      if (kept > 0) block.kept.resize(block.rows() * kept);
      for (const Use use : uses_) {
        if (!scanner.has_field()) refuse_width(scanner, scanner.fields_taken());
        if (use.slot >= 0 && use.kept < 0 && block.takes_numbers(use.slot) &&
            scanner.number(largest, row[use.slot])) {
          continue;
        }
        const std::string_view text = field(scanner);
        if (use.slot >= 0) row[use.slot] = block.cell(use.slot, text);
        if (use.kept >= 0) {
          Place{origin.get(), scanner.line(), scanner.fields_taken() - 1}.require_utf8(text);
          block.kept[(block.rows() - 1) * kept + use.kept] = text;
        }
      }
      while (scanner.has_field()) {
        if (!field(scanner).empty()) refuse_width(scanner, scanner.fields_taken() - 1);
      }
    }
  }

  TextStream text_;
  TextLayout layout_;
  std::vector<Use> uses_;
};

}  // namespace

std::unique_ptr<TableFile> open_text_table(TextStream text, const FileOptions& options,
                                           const Expectation& expected) {
  return std::make_unique<TextTable>(std::move(text), options, expected);
}

}  // namespace fastlogit
