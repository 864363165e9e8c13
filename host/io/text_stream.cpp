#include "io/text_stream.h"

#include <algorithm>
#include <format>
#include <optional>
#include <vector>

#include "core/pipeline.h"
#include "fastlogit/error.h"
#include "io/decode.h"
#include "table/limits.h"

namespace fastlogit {
namespace {

/// Just past the last line end, or 0. A final \r may be half of \r\n, so it does not count.
std::size_t end_of_lines(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  return std::find_if(text.rbegin(), text.rend(), [](char c) { return c == '\n' || c == '\r'; })
             .base() -
         text.begin();
}

bool has_odd_quotes(std::string_view text) {
  unsigned char odd = 0;
  for (const char c : text.substr(std::min(text.find('"'), text.size()))) odd ^= c == '"' ? 1 : 0;
  return odd != 0;
}

/// Prefers a line end after an even number of quotes. That is only a guess, since a lone quote can
/// mean inches; the scanner says if the piece ends inside a record after all.
std::size_t likely_end_of_records(std::string_view text) {
  const std::size_t last = end_of_lines(text);
  bool inside = has_odd_quotes(text.substr(0, last));
  for (std::size_t end = last; end > last / 2; --end) {
    if (!inside && text[end - 1] == '\n') return end;
    inside = inside != (text[end - 1] == '"');
  }
  return last;
}

}  // namespace

Index line_ends_in(std::string_view text) {
  Index count = std::ranges::count(text, '\n');
  for (std::size_t at = 0; (at = text.find('\r', at)) != text.npos; ++at)
    count += text.substr(at).starts_with("\r\n") ? 0 : 1;
  return count;
}

TextStream::TextStream(Input input, const FileOptions& options)
    : input_(options.encoding ? as_utf8(std::move(input), *options.encoding) : std::move(input)),
      piece_bytes_(std::max<Index>(options.piece_bytes, 1)) {
  while (input_.peek(3).starts_with("\xEF\xBB\xBF")) input_.skip(3);
  if (input_.peek(4096).substr(0, 4096).contains('\0')) {
    throw InputError(
        name() +
        ": it holds a NUL byte, so it is not UTF-8 text; if it is UTF-16, say --encoding UTF-16");
  }
}

InputError TextStream::too_long() const {
  return InputError{std::format("{}: line {}: the row is longer than the limit of {} MiB", name(),
                                line_, kLongestRecord >> 20)};
}

TextPiece TextStream::head() {
  constexpr std::size_t kEnoughBytes = 8 << 20;
  for (std::size_t size = 1 << 17;; size *= 2) {
    const std::string_view text = input_.peek(size).substr(0, size);
    if (text.size() < size) return {text, line_, true};
    const Index lines = std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
    const bool full = size >= kLongestRecord;
    if (lines >= (full ? 1 : size < kEnoughBytes ? 64 : 3)) {
      return {text.substr(0, end_of_lines(text)), line_, false};
    }
    if (full) throw too_long();
  }
}

void TextStream::skip_to(const TextPiece& rest) {
  input_.skip(rest.text.data() - input_.peek(0).data());
  line_ = rest.line;
}

TextPiece TextStream::next_piece(std::string& buffer) {
  std::size_t size = carried_.size();
  if (buffer.size() < size) buffer.resize(size);
  carried_.copy(buffer.data(), size);
  while (size < kLongestRecord) {
    const std::size_t wanted =
        std::min<std::size_t>(size + std::max(size, piece_bytes_), kLongestRecord);
    if (buffer.size() < wanted) buffer.resize(wanted);
    size += input_.read(buffer.data() + size, wanted - size);
    const std::string_view text(buffer.data(), size);
    if (size < wanted) return {text, 1, true};
    if (const std::size_t end = likely_end_of_records(text); end > 0) {
      carried_ = text.substr(end);
      return {text.substr(0, end), 1, false};
    }
  }
  return {{}, 1, false};
}

void TextStream::take_share(Shard share) {
  share_ = share;
  piece_bytes_ = std::min<Index>(
      piece_bytes_, std::max<Index>(input_.size().value_or(1 << 30) / share.count / 16, 4096));
}

Index TextStream::next_share() const {
  const std::optional<Index> size = share_.count == 1 ? std::nullopt : input_.size();
  return size ? std::min((input_.position() - std::ssize(carried_)) * share_.count / *size,
                         share_.count - 1)
              : 0;
}

// Every process cuts the same pieces. Returns false if none is left.
bool TextStream::skip_earlier_shares() {
  if (share_.index > 0 && !input_.size()) return false;
  for (std::string buffer; next_share() < share_.index;) {
    const TextPiece piece = next_piece(buffer);
    if (piece.last || piece.text.empty()) return false;
    line_ += line_ends_in(piece.text);
  }
  return true;
}

void TextStream::scan(int threads, const std::function<ParsedPiece(TextPiece, int)>& parse) {
  if (!skip_earlier_shares()) return;
  if (input_.peek(piece_bytes_).size() < piece_bytes_) threads = 1;
  std::vector<std::string> buffers(threads);
  std::string unfinished;
  bool ended = false;
  const auto finish = [&](TextPiece piece, std::optional<ParsedPiece> parsed, int worker) {
    Index offset = line_ - 1;
    std::string joined;
    if (!parsed || !unfinished.empty()) {
      joined = std::move(unfinished.append(piece.text));
      parsed = parse({joined, line_, piece.last}, worker);
      offset = 0;
    }
    parsed->finish(offset);
    line_ = parsed->rest.line + offset;
    unfinished = parsed->rest.text;
    if (unfinished.size() >= kLongestRecord) throw too_long();
  };
  run_pipeline(threads, [&](int worker) -> Work {
    if (ended || next_share() > share_.index) return {};
    const TextPiece piece = next_piece(buffers[worker]);
    const bool stuck = piece.text.empty() && !piece.last;
    ended = piece.last || stuck;
    return [&, piece, worker, stuck]() -> Step {
      if (stuck) return [&] { throw too_long(); };
      std::optional<ParsedPiece> parsed;
      try {
        parsed = parse(piece, worker);
      } catch (const InputError&) {
        parsed.reset();
      }
      return [&, piece, parsed, worker] { finish(piece, parsed, worker); };
    };
  });
  if (unfinished.empty()) return;
  throw InputError(
      std::format("{}: line {}: a quote that spans lines falls where the file is cut between two "
                  "ranks; convert the file first, or give each rank a file",
                  name(), line_));
}

}  // namespace fastlogit
