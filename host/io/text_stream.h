// Hands runs of whole lines to threads, holding one run for each.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "fastlogit/error.h"
#include "fastlogit/read.h"
#include "io/input.h"

namespace fastlogit {

/// Text that starts a record, and the number of its first line.
struct TextPiece {
  std::string_view text;
  Index line = 1;
  bool last = true;  ///< The file ends with it.
};

struct ParsedPiece {
  /// What is left: nothing, or a record whose quotes hold the line end at which the piece was cut.
  TextPiece rest;
  /// Runs in the file's order. Its argument is to be added to the piece's line numbers.
  std::function<void(Index)> finish;
};

Index line_ends_in(std::string_view text);

class TextStream {
 public:
  /// Converts the encoding, and drops a byte-order mark.
  TextStream(Input input, const FileOptions& options);

  [[nodiscard]] const std::string& name() const { return input_.name(); }

  /// Enough whole lines to judge the file by. They last until `scan`.
  TextPiece head();
  /// Moves on to a later part of the head.
  void skip_to(const TextPiece& rest);

  /// Has `scan` parse only the pieces that start in a share of the file's bytes. If their number is
  /// not known, the first share is all of them.
  void take_share(Shard share);

  /// Calls `parse(piece, worker)` on all the rest. A piece's first line is not known while earlier
  /// pieces are being parsed, so one that fails is parsed again, in its turn, for the right
  /// message.
  void scan(int threads, const std::function<ParsedPiece(TextPiece, int)>& parse);

 private:
  TextPiece next_piece(std::string& buffer);
  [[nodiscard]] Index next_share() const;
  bool skip_earlier_shares();
  [[nodiscard]] InputError too_long() const;

  Input input_;
  std::size_t piece_bytes_;
  Shard share_;
  Index line_ = 1;
  std::string carried_;  // Read, but after the last piece's end.
};

}  // namespace fastlogit
