#include "io/libsvm.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <utility>

#include "core/text.h"
#include "io/number_parser.h"
#include "table/cells.h"
#include "table/limits.h"

namespace fastlogit {
namespace {

bool is_space(char c) { return c == ' ' || c == '\t'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool ends_tokens(char c) { return c == '\n' || c == '\r' || c == '#'; }

/// Walks the tokens of each line, up to any comment.
class Tokens {
 public:
  explicit Tokens(TextPiece piece)
      : at(piece.text.data()), end(at + piece.text.size()), line(piece.line) {}

  bool more() {
    while (at < end && is_space(*at)) ++at;
    return at < end && !ends_tokens(*at);
  }
  [[nodiscard]] bool is_boundary(const char* place) const {
    return place == end || is_space(*place) || ends_tokens(*place);
  }
  [[nodiscard]] std::string_view peek() const {
    const char* stop = at;
    while (!is_boundary(stop)) ++stop;
    return {at, stop};
  }
  void next_line() {
    while (at < end && *at != '\n' && *at != '\r') ++at;
    if (at < end) at += *at == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1;
    ++line;
  }

  const char* at;
  const char* end;
  Index line;
};

class LineParser {
 public:
  LineParser(TextPiece piece, const Origin& origin, double largest, SparseBlock& block)
      : tokens_(piece), numbers_(piece.text), origin_(origin), largest_(largest), block_(block) {}

  /// Returns the lines that were dropped.
  Index parse(bool labelled_only) {
    Index dropped = 0;
    for (; tokens_.at < tokens_.end; tokens_.next_line()) {
      if (!tokens_.more()) continue;
      std::string_view label = tokens_.peek();
      if (label.contains(':')) label = {};
      if (labelled_only && is_missing(label)) {
        ++dropped;
        continue;
      }
      if (label.contains(','))
        throw error(quote(label) +
                    " is several labels, and a LIBSVM row takes one; if this is a table, say "
                    "--format table");
      tokens_.at += label.size();
      double* cell = block_.labels.add_row(tokens_.line);
      *cell = block_.labels.cell(0, label);
      parse_pairs();
    }
    return dropped;
  }

  [[nodiscard]] Index line() const { return tokens_.line; }

 private:
  [[nodiscard]] InputError error(const std::string& what) const {
    return Place{&origin_, tokens_.line}.error(what);
  }

  void parse_pairs() {
    const auto first = static_cast<Index>(block_.indices.size());
    bool rising = true;
    for (Index last = -1; tokens_.more();) {
      const char* at = tokens_.at;
      Index index = 0;
      for (; at < tokens_.end && is_digit(*at) && index <= kLargestIndex; ++at)
        index = 10 * index + (*at - '0');
      if (index > kLargestIndex) {
        throw error(std::format("the index of {} is above the limit of {}", quote(tokens_.peek()),
                                kLargestIndex));
      }
      if (at == tokens_.at || at == tokens_.end || *at != ':') {
        if (!tokens_.peek().starts_with("qid:"))
          throw error(quote(tokens_.peek()) + " is not index:value");
        tokens_.at += tokens_.peek().size();
        continue;
      }
      double value = 0;
      const char* stop = numbers_(at + 1, value);
      if (stop == nullptr || !tokens_.is_boundary(stop) || !(std::abs(value) <= largest_)) {
        throw error("the value of " + quote(tokens_.peek()) + " is not a finite number");
      }
      tokens_.at = stop;
      rising = rising && index > std::exchange(last, index);
      block_.indices.push_back(static_cast<std::int32_t>(index));
      block_.values.push_back(value);
    }
    if (!rising) sort_row(first);
    block_.end_row();
  }

  void sort_row(Index first) {
    std::vector<std::pair<std::int32_t, double>> pairs;
    for (Index at = first; at < std::ssize(block_.indices); ++at) {
      pairs.emplace_back(block_.indices[at], block_.values[at]);
    }
    std::ranges::sort(pairs);
    for (std::size_t k = 0; k < pairs.size(); ++k) {
      if (k > 0 && pairs[k].first == pairs[k - 1].first)
        throw error(std::format("index {} comes twice", pairs[k].first));
      std::tie(block_.indices[first + k], block_.values[first + k]) = pairs[k];
    }
  }

  Tokens tokens_;
  NumberParser numbers_;
  const Origin& origin_;
  double largest_;
  SparseBlock& block_;
};

class LibsvmText final : public SparseFile {
 public:
  explicit LibsvmText(TextStream text) : text_(std::move(text)) {}

  void take_share(Shard share) override { text_.take_share(share); }

  Index scan(const Origin& origin, const ReadingPlan& plan, bool labelled_only, int threads,
             const std::function<Step(SparseBlock&)>& work) override {
    std::vector<SparseBlock> blocks(threads);
    Index dropped = 0;
    text_.scan(threads, [&](TextPiece piece, int worker) -> ParsedPiece {
      SparseBlock& block = blocks[worker];
      block.start(origin, plan);
      LineParser parser(piece, origin, plan.largest, block);
      const Index count = parser.parse(labelled_only);
      return {{{}, parser.line()}, [&, step = work(block), count](Index offset) {
                block.labels.line_offset = offset;
                dropped += count;
                step();
              }};
    });
    return dropped;
  }

 private:
  TextStream text_;
};

}  // namespace

bool is_libsvm(std::string_view head) {
  // A title such as "Exported 10:15" has a pair too, so the lines after the first pair count.
  constexpr int kLinesAfter = 5;
  int lines_after = -1;
  for (Tokens tokens({head}); tokens.at < tokens.end && lines_after < kLinesAfter;
       tokens.next_line()) {
    Index count = 0;
    Index pairs = 0;
    bool separators = false;
    for (; tokens.more(); ++count) {
      const std::string_view token = tokens.peek();
      const std::size_t colon = token.find(':');
      separators = separators || token.find_first_of(",;|\"") != token.npos;
      if (token.starts_with("qid:") ||
          (colon != token.npos && parse_number(token.substr(0, colon)) &&
           token.find_first_of(",;|:", colon + 1) == token.npos)) {
        ++pairs;
      }
      tokens.at += token.size();
    }
    // Once pairs have been seen, a line with some is LIBSVM text even if it has a fault.
    if (pairs == 0 ? separators || count > 1 : lines_after < 0 && count > pairs + 1) return false;
    if (count > 0 && (pairs > 0 || lines_after >= 0)) ++lines_after;
  }
  return lines_after >= 0;
}

void SparseBlock::start(const Origin& origin, const ReadingPlan& plan) {
  labels.start(origin, plan);
  row_starts.assign(1, 0);
  indices.clear();
  values.clear();
  largest_index = -1;
  zero_row.reset();
}

void SparseBlock::end_row() {
  if (std::ssize(indices) > row_starts.back()) {
    largest_index = std::max<Index>(largest_index, indices.back());
    if (indices[row_starts.back()] == 0 && !zero_row) zero_row = labels.rows() - 1;
  }
  row_starts.push_back(std::ssize(indices));
}

std::unique_ptr<SparseFile> open_libsvm_text(TextStream text) {
  return std::make_unique<LibsvmText>(std::move(text));
}

}  // namespace fastlogit
