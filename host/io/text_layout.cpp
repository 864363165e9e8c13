#include "io/text_layout.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "core/text.h"
#include "io/first_rows.h"
#include "table/cells.h"

namespace fastlogit {
namespace {

using Records = std::span<const Record>;

constexpr std::size_t kLongestTitle = 30;

/// As far as they can be scanned; the full read reports any later fault.
std::vector<Record> first_records(TextPiece head, const Dialect& dialect, std::size_t most,
                                  bool strict = false) {
  constexpr std::size_t kEnoughCells = 20000;
  std::vector<Record> records;
  try {
    Scanner scanner(head, dialect);
    for (std::size_t cells = 0; records.size() < most &&
                                (cells < kEnoughCells || records.size() < 4) &&
                                scanner.start_record();) {
      records.push_back({scanner.fields(), scanner.from_record()});
      cells += records.back().cells.size();
    }
  } catch (const UnfinishedRecord&) {
    if (strict && records.empty()) throw InputError("a quote in the first row is never closed");
  } catch (const InputError&) {
    if (strict && records.empty()) throw;
  }
  return records;
}

/// The commonest number of fields, and how many records have it. On a tie a table beats a title.
std::pair<Index, Index> usual_width(Records records) {
  std::map<Index, Index> counts;
  std::pair<Index, Index> best;
  for (const Record& record : records) ++counts[std::ssize(record.cells)];
  for (const auto& [width, count] : counts) {
    if (count >= best.second) best = {width, count};
  }
  return best;
}

/// The separator that splits the most records evenly. On a tie the earlier wins: a comma or a space
/// turns up inside a field more often than the others do.
char find_separator(TextPiece head, std::optional<bool> comments) {
  char best = ',';
  Index best_count = 0;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    const auto records =
        first_records(head, {.separator = separator, .comments = comments}, 2 * kLongestTitle);
    const auto [width, count] = usual_width(records);
    // In "1, 2" the space is padding, even where the commas are ragged.
    const bool padding =
        separator == ' ' && best_count > 1 && 2 * best_count >= count && best != '\t';
    if (width > 1 && count > best_count && !padding) {
      best = separator;
      best_count = count;
    }
  }
  return best;
}

/// Spreadsheets write separators for empty columns on the right.
Index filled_width(Records records, Index width) {
  while (width > 1 && std::ranges::all_of(records, [&](const Record& record) {
           return record.cell(width - 1).empty();
         })) {
    --width;
  }
  return width;
}

/// R leaves the field above its rows' names out of the header.
bool lacks_index_name(Records records, Index columns) {
  const std::vector<std::string>& first = records[0].cells;
  if (std::ssize(first) != columns - 1 || columns < 3 || records.size() < 3 ||
      !std::ranges::all_of(first, is_word)) {
    return false;
  }
  std::set<std::string_view> names;
  return std::all_of(records.begin() + 1, records.end(), [&](const Record& row) {
    return row.from.text.starts_with('"') && names.insert(row.cell(0)).second;
  });
}

/// Lines above a header are a title if they start with text and do not fill the table's width.
/// Above rows with no header, only lines of one field are.
std::size_t title_length(Records records, Index width) {
  std::size_t lone = 0;
  for (std::size_t k = 0; k < std::min(kLongestTitle, records.size() - 1); ++k) {
    const Record& record = records[k];
    const Records below = records.subspan(k + 1);
    const Index columns = filled_width(below.last((below.size() + 1) / 2), width);
    const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
    const Index filled = std::ranges::count_if(record.cells, is_filled);
    const bool spans =
        filled >= columns || (2 * filled > columns && !record.cell(columns - 1).empty());
    if (lacks_index_name(records.subspan(k), columns)) return k;
    if (spans && filled <= width) {
      // Numbers among the names call for --header, which should then find the title passed over.
      const HeaderEvidence evidence(records.subspan(k), columns);
      return evidence.says_header() || evidence.name ? k : lone;
    }
    const auto first = std::ranges::find_if(record.cells, is_filled);
    if (first != record.cells.end() && !is_word(*first) && filled > 1) break;
    if (lone == k && record.cells.size() == 1 && is_word(record.cells[0])) ++lone;
  }
  return lone;
}

class LayoutFinder {
 public:
  LayoutFinder(TextPiece head, const FileOptions& options, const Expectation& expected)
      : head_(head), options_(options), expected_(expected) {}

  TextLayout find() {
    Dialect& dialect = layout_.dialect;
    dialect.comments = options_.comments;
    dialect.separator =
        options_.separator ? *options_.separator : find_separator(head_, options_.comments);
    dialect.fields = usual_width(first_records(head_, dialect, 2 * kLongestTitle)).first;
    if (dialect.fields == 0) {  // Every line starts with #.
      dialect.fields =
          usual_width(first_records(head_, {.separator = dialect.separator, .comments = false}, 9))
              .first;
    }
    std::vector<Record> records = first_records(head_, dialect, 1000, true);
    if (records.empty()) throw InputError("the file is empty");
    if (!options_.skip) {
      layout_.title_lines = static_cast<Index>(title_length(records, dialect.fields));
      records.erase(records.begin(), records.begin() + layout_.title_lines);
    }
    find_header(records);
    layout_.mark = options_.decimal ? options_.decimal
                                    : find_decimal_mark(records, dialect.separator, expected_.mark);
    dialect.decimal = layout_.mark == DecimalMark::comma ? ',' : '.';
    layout_.kinds = find_kinds(records, layout_.header.size(), layout_.mark);
    return std::move(layout_);
  }

 private:
  /// Leaves only the rows in `records`.
  void find_header(std::vector<Record>& records) {
    const bool indexed =
        options_.header != false && lacks_index_name(records, layout_.dialect.fields);
    if (indexed) records[0].cells.insert(records[0].cells.begin(), "");
    const std::vector<std::string> first = records[0].cells;
    std::erase_if(records, [&, line = records[0].from.line](const Record& record) {
      return record.from.line != line && record.cells == first &&
             std::ranges::all_of(first, is_word);
    });
    const Index columns = filled_width(records, std::ssize(first));
    std::optional<bool> named = options_.header;
    if (!named && expected_.is_header) named = expected_.is_header(first);
    if (!named) named = starts_with_header(records, columns);

    Scanner scanner(records[0].from, layout_.dialect);
    Scanner above({{head_.text.data(), records[0].from.text.data()}}, {.comments = true});
    layout_.body = records[0].from;
    if (*named) {
      scanner.start_record();
      scanner.fields();
      layout_.body = scanner.rest();
      layout_.header_line = {records[0].from.text.data(), layout_.body.text.data()};
      layout_.header_line.resize(layout_.header_line.find_last_not_of("\r\n") + 1);
      if (layout_.header_line.find_first_of("\r\n") != std::string::npos ||
          std::ranges::none_of(first, is_word)) {
        layout_.header_line.clear();
      }
      set_names(first, columns, records[0].from.line);
      records.erase(records.begin());
      return;
    }
    // Without a header, an empty last cell may be a missing value.
    layout_.header =
        Header::unnamed(std::max(columns, std::min(std::ssize(first), expected_.columns)));
    if (layout_.title_lines == 0 && !options_.header && !above.start_record()) {
      take_names_from_comment(above.last_comment(), records[0].from.line - 1);
    }
  }

  /// numpy.savetxt writes its header as a comment.
  void take_names_from_comment(std::string_view comment, Index line) {
    const auto records = first_records({comment}, layout_.dialect, 1);
    if (records.empty() || std::ssize(records[0].cells) != layout_.header.size()) return;
    const std::vector<std::string>& names = records[0].cells;
    if (std::ranges::all_of(names, is_word)) set_names(names, std::ssize(names), line);
  }

  void set_names(const std::vector<std::string>& cells, Index columns, Index line) {
    Header& header = layout_.header;
    header = {{cells.begin(), cells.begin() + columns},
              true,
              cells[0].empty() || cells[0] == "Unnamed: 0"};
    for (Index j = 0; j < columns; ++j) {
      if (header.names[j].empty()) header.names[j] = Header::default_name(j);
      if (!is_utf8(cells[j]))
        throw InputError(std::format("line {}, column {}: {}", line, j + 1, not_utf8(cells[j])));
    }
  }

  TextPiece head_;
  const FileOptions& options_;
  const Expectation& expected_;
  TextLayout layout_;
};

}  // namespace

TextLayout find_layout(TextPiece head, const FileOptions& options, const Expectation& expected) {
  return LayoutFinder(head, options, expected).find();
}

}  // namespace fastlogit
