// A run of a table's rows, on its way from any file format to a matrix. Each cell is a double: a
// number, the code of a text in its column's dictionary, or NaN if it is missing.
#pragma once

#include <atomic>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "table/dictionary.h"

namespace fastlogit {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

enum class CellKind : char {
  number,     ///< Text in it is an error.
  undecided,  ///< Empty so far. It may turn out to hold numbers or text, but not both.
  text,
  skipped,
};

/// How each slot is read. A kind may change to `skipped` while threads are reading.
struct ReadingPlan {
  explicit ReadingPlan(Index slots, Precision precision = Precision::float64)
      : kinds(slots),
        largest(precision == Precision::float32 ? std::numeric_limits<float>::max()
                                                : std::numeric_limits<double>::max()) {}

  std::vector<std::atomic<CellKind>> kinds;
  double largest;
  bool keeps_empty_rows = false;  ///< A line of separators is a row of missing cells.
  const char* advice = "";        ///< Ends the message about text among numbers.
};

/// What one slot has held, other than plain numbers.
struct Tally {
  Index missing = 0;
  Place first_missing;
  Index percentages = 0;
  std::string currency;
  Place first_unit;
  std::unique_ptr<Dictionary> words;

  /// Throws InputError on a second currency.
  void add_unit(std::string_view unit, Index cells, const Place& place);
  /// Throws InputError if only some of the `present` cells are percentages.
  void require_one_unit(Index present) const;
};

/// Aligned, because threads write to neighbouring blocks.
class alignas(kCacheLine) Block {
 public:
  /// Empties it.
  void start(const Origin& origin, const ReadingPlan& plan);

  /// Returns the new row's cells, for the caller to fill.
  double* add_row(Index line) {
    lines_.push_back(line);
    if (cells_.size() < lines_.size() * kinds_.size())
      cells_.resize(2 * lines_.size() * kinds_.size());
    return cells_.data() + (rows() - 1) * width();
  }

  /// Whether a finite number needs no call to `cell`.
  [[nodiscard]] bool takes_numbers(Index slot) const { return kinds_[slot] <= CellKind::undecided; }

  /// The value for a cell of the last row. Throws InputError if the slot cannot hold it.
  double cell(Index slot, std::string_view text) {
    Dictionary* words = tallies_[slot].words.get();
    const int code = words == nullptr ? -1 : words->count(text);
    return code >= 0 ? code : new_cell(slot, text);
  }

  [[nodiscard]] Index rows() const { return std::ssize(lines_); }
  [[nodiscard]] Index width() const { return std::ssize(kinds_); }
  [[nodiscard]] double* cells() { return cells_.data(); }
  [[nodiscard]] MatrixView slots(Index first, Index count) const {
    return {cells_.data() + first, Precision::float64, rows(), count, Layout::row_major, width()};
  }
  [[nodiscard]] const Tally& tally(Index slot) const { return tallies_[slot]; }
  [[nodiscard]] Place place(Index row, std::optional<Index> slot = {}) const {
    return {origin_, lines_[row] + line_offset,
            slot ? std::optional(origin_->slots[*slot]) : std::nullopt};
  }

  std::vector<std::string> kept;  ///< The text of the origin's kept columns, row by row.
  /// The lines before this block's text, which are only known when its turn comes.
  Index line_offset = 0;

 private:
  double new_cell(Index slot, std::string_view text);

  const Origin* origin_ = nullptr;
  const ReadingPlan* plan_ = nullptr;
  std::vector<CellKind> kinds_;
  std::vector<double> cells_;
  std::vector<Index> lines_;
  std::vector<Tally> tallies_;
};

/// Why a cell is not a number, with the option that may make it one.
std::string why_not_a_number(std::string_view cell, const char* advice);

}  // namespace fastlogit
