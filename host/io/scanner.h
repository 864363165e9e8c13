// Splits delimited text into records and fields, with RFC 4180 quoting.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/number_parser.h"
#include "io/text_stream.h"

namespace fastlogit {

struct Dialect {
  char separator = ',';  ///< A space stands for any run of spaces and tabs.
  char decimal = '.';
  /// Whether lines that start with # are comments. By default they are, unless they have `fields`
  /// fields and no space after the #.
  std::optional<bool> comments;
  Index fields = 0;
  bool keeps_empty_rows = false;  ///< A line of separators is a record.
  std::string_view header;        ///< A line that repeats it is passed over.
};

/// Web pages and spreadsheets pad with no-break spaces too.
std::string_view trimmed(std::string_view text);

/// A piece that is not the file's last ended inside quotes.
struct UnfinishedRecord {};

/// Errors are InputError, with the line and column.
class Scanner {
 public:
  Scanner(TextPiece piece, const Dialect& dialect);

  /// Moves past blank lines and comments. All fields of the record before must have been taken.
  bool start_record();
  [[nodiscard]] bool has_field() const { return in_record_; }

  /// Without padding and quotes. It lasts until the next call.
  std::string_view field() {
    // The usual field starts with a letter or a digit, and ends in one at a separator.
    const char* start = at_;
    const char* stop = start;
    while (stop < end_ && !stops_[static_cast<unsigned char>(*stop)]) ++stop;
    const auto plain = [](char c) { return static_cast<signed char>(c) > '"'; };
    if (stop == start || stop - start > 4096 || !plain(*start) || !plain(stop[-1]))
      return any_field();
    pass_separator(stop);
    return {start, stop};
  }

  /// Takes the field only if it is a plain number, no larger than `largest`.
  bool number(double largest, double& value) {
    const char* at = at_;
    if (at < end_ && *at == ' ') ++at;
    const bool quoted = at < end_ && *at == '"';
    const char* stop = numbers_(at + (quoted ? 1 : 0), value);
    if (stop == nullptr || !(std::abs(value) <= largest)) return false;
    if (quoted && (stop == end_ || *stop != '"')) return false;
    return pass_separator(stop + (quoted ? 1 : 0));
  }

  /// The rest of the record.
  std::vector<std::string> fields();

  [[nodiscard]] Index line() const { return record_.line; }
  [[nodiscard]] Index fields_taken() const { return column_; }
  [[nodiscard]] TextPiece from_record() const { return record_; }
  [[nodiscard]] TextPiece rest() const { return {{at_, end_}, line_, record_.last}; }
  [[nodiscard]] Index comments() const { return comments_; }
  /// The last comment so far, without its #.
  [[nodiscard]] std::string_view last_comment() const { return last_comment_; }

 private:
  [[nodiscard]] bool is_padding(char c) const {
    return c == ' ' || (c == '\t' && dialect_.separator != '\t');
  }
  [[nodiscard]] const char* past_padding(const char* at) const;
  [[nodiscard]] const char* line_end(const char* at) const;
  [[nodiscard]] bool is_blank(const char* at) const;
  [[nodiscard]] bool is_comment(std::string_view line) const;
  [[nodiscard]] InputError broken(const std::string& how) const;
  void pass_line_end(const char* at);
  /// Moves past the separator or line end that follows `stop`, if one does.
  bool pass_separator(const char* stop) {
    if (stop == end_ || *stop != dialect_.separator || dialect_.separator == ' ')
      return end_field(stop);
    at_ = stop + 1;
    ++column_;
    return true;
  }
  bool end_field(const char* stop);
  std::string_view any_field();
  std::string_view quoted_field(const char* start);

  const char* at_;
  const char* end_;
  Dialect dialect_;
  NumberParser numbers_;
  bool stops_[256] = {};  // The bytes that end a plain field.
  TextPiece record_;
  Index line_;
  Index column_ = 0;
  bool in_record_ = false;
  Index comments_ = 0;
  std::string_view last_comment_;
  std::string unescaped_;
};

}  // namespace fastlogit
