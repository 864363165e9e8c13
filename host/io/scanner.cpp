#include "io/scanner.h"

#include <algorithm>
#include <cstring>
#include <format>

#include "fastlogit/error.h"
#include "table/limits.h"

namespace fastlogit {
namespace {

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kNoBreak = "\u00A0";
  const auto padding = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && (padding(text.back()) || text.ends_with(kNoBreak))) {
    text.remove_suffix(padding(text.back()) ? 1 : 2);
  }
  while (!text.empty() && (padding(text.front()) || text.starts_with(kNoBreak))) {
    text.remove_prefix(padding(text.front()) ? 1 : 2);
  }
  return text;
}

Scanner::Scanner(TextPiece piece, const Dialect& dialect)
    : at_(piece.text.data()),
      end_(at_ + piece.text.size()),
      dialect_(dialect),
      // A comma that separates fields can be a decimal mark only in quotes, which `field` handles.
      numbers_(piece.text, dialect.decimal == dialect.separator ? '\0' : dialect.decimal),
      record_(piece),
      line_(piece.line) {
  for (const char c : {'\n', '\r', dialect.separator, dialect.separator == ' ' ? '\t' : '\n'}) {
    stops_[static_cast<unsigned char>(c)] = true;
  }
}

const char* Scanner::past_padding(const char* at) const {
  while (at < end_ && is_padding(*at)) ++at;
  return at;
}

const char* Scanner::line_end(const char* at) const { return std::find_if(at, end_, is_line_end); }

void Scanner::pass_line_end(const char* at) {
  at_ = at == end_ ? at : at + (*at == '\r' && at + 1 < end_ && at[1] == '\n' ? 2 : 1);
  ++line_;
}

InputError Scanner::broken(const std::string& how) const {
  return InputError{std::format("line {}, column {}: {}", line_, column_ + 1, how)};
}

bool Scanner::is_blank(const char* at) const {
  if (at + 1 == end_ && *at == '\x1A') return true;  // DOS marks the end of a file so.
  while (!dialect_.keeps_empty_rows && at < end_) {
    const bool empty_quotes =
        end_ - at >= 2 && at[0] == '"' && at[1] == '"' && (at + 2 == end_ || at[2] != '"');
    if (!empty_quotes && *at != dialect_.separator && !is_padding(*at)) break;
    at += empty_quotes ? 2 : 1;
  }
  return at == end_ || is_line_end(*at);
}

bool Scanner::is_comment(std::string_view line) const {
  if (dialect_.comments) return *dialect_.comments;
  if (line.size() == 1 || line[1] == ' ' || line[1] == '#') return true;
  try {
    Scanner record({line, 1, false}, {.separator = dialect_.separator, .comments = false});
    return !record.start_record() || std::ssize(record.fields()) != dialect_.fields;
  } catch (const InputError&) {
    return true;
  } catch (const UnfinishedRecord&) {
    return false;
  }
}

bool Scanner::start_record() {
  const std::string_view header = dialect_.header;
  for (; at_ < end_; pass_line_end(line_end(at_))) {
    const char* first = past_padding(at_);
    std::string_view text(at_, end_);
    if (is_blank(first)) continue;
    if (*first == '#' && is_comment({first, line_end(first)})) {
      last_comment_ = {first + 1, line_end(first)};
      ++comments_;
      continue;
    }
    // Files that were joined end to end keep their headers and byte-order marks.
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    if (!header.empty() && text.starts_with(header) &&
        (text.size() == header.size() || is_line_end(text[header.size()]))) {
      continue;
    }
    record_ = {{at_, end_}, line_, record_.last};
    at_ = text.data();
    column_ = 0;
    return in_record_ = true;
  }
  return false;
}

bool Scanner::end_field(const char* stop) {
  const char* next = past_padding(stop);
  if (next == end_ || is_line_end(*next)) {
    pass_line_end(next);
    in_record_ = false;
  } else if (dialect_.separator == ' ' ? next > stop : *next == dialect_.separator) {
    at_ = dialect_.separator == ' ' ? next : next + 1;
  } else {
    return false;
  }
  ++column_;
  return true;
}

std::string_view Scanner::quoted_field(const char* start) {
  const char* stop = start;
  bool escapes = false;
  bool lines = false;
  for (;; stop += 2, escapes = true) {
    for (; stop < end_ && *stop != '"'; ++stop) lines = lines || is_line_end(*stop);
    if (stop - start > kLongestField) {
      throw broken(std::format("a quote is not closed within {} MiB, the limit for a field",
                               kLongestField >> 20));
    }
    if (stop == end_ && !record_.last) throw UnfinishedRecord();
    if (stop == end_) throw broken("a quote is never closed; the file may be cut off");
    if (stop + 1 == end_ || stop[1] != '"') break;
  }
  const std::string_view text(start, stop);
  if (!end_field(stop + 1)) throw broken("text follows a closing quote");
  if (lines) line_ += line_ends_in(text);
  if (!escapes) return text;
  unescaped_.clear();
  for (std::size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) unescaped_ += text[i];
  return unescaped_;
}

std::string_view Scanner::any_field() {
  const char* start = past_padding(at_);
  if (start < end_ && *start == '"') return trimmed(quoted_field(start + 1));
  const char* stop = start;
  while (stop < end_ && !stops_[static_cast<unsigned char>(*stop)]) ++stop;
  if (stop - start > kLongestField) {
    throw broken(std::format("the field is longer than the limit of {} MiB", kLongestField >> 20));
  }
  end_field(stop);
  return trimmed({start, stop});
}

std::vector<std::string> Scanner::fields() {
  std::vector<std::string> all;
  while (has_field()) {
    if (column_ == kMostTextColumns)
      throw broken(std::format("the limit is {} columns", kMostTextColumns));
    all.emplace_back(field());
  }
  return all;
}

}  // namespace fastlogit
