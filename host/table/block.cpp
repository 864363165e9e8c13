#include "table/block.h"

#include <cmath>
#include <format>

#include "core/text.h"
#include "table/cells.h"

namespace fastlogit {

void Tally::add_unit(std::string_view unit, Index cells, const Place& place) {
  if (first_unit.origin == nullptr) first_unit = place;
  if (unit == "%") {
    percentages += cells;
  } else if (currency.empty()) {
    currency = unit;
  } else if (currency != unit) {
    throw place.error(std::format("the column has amounts in both {} and {}", currency, unit));
  }
}

void Tally::require_one_unit(Index present) const {
  if (percentages > 0 && percentages < present) {
    throw first_unit.error("some of the column's numbers are percentages and some are not");
  }
}

void Block::start(const Origin& origin, const ReadingPlan& plan) {
  origin_ = &origin;
  plan_ = &plan;
  kinds_.assign(plan.kinds.begin(), plan.kinds.end());
  lines_.clear();
  tallies_.clear();
  tallies_.resize(kinds_.size());
  kept.clear();
  line_offset = 0;
}

double Block::new_cell(Index slot, std::string_view text) {
  const CellKind kind = kinds_[slot];
  if (kind == CellKind::skipped) return 0;
  Tally& tally = tallies_[slot];
  const auto here = [&] { return place(rows() - 1, slot); };
  if (is_missing(text)) {
    if (tally.missing++ == 0) tally.first_missing = here();
    return kMissing;
  }
  if (kind != CellKind::text) {
    if (const auto amount = parse_amount(text, origin_->mark)) {
      if (std::abs(amount->value) > plan_->largest) {
        throw here().error(quote(text) + " is too large for float32");
      }
      if (!amount->unit.empty()) tally.add_unit(amount->unit, 1, here());
      return amount->value;
    }
    if (kind == CellKind::number) {
      here().require_utf8(text);
      throw here().error(why_not_a_number(text, plan_->advice));
    }
  }
  if (!tally.words) tally.words = std::make_unique<Dictionary>();
  return tally.words->add({text, 1, origin_, lines_.back()});
}

std::string why_not_a_number(std::string_view cell, const char* advice) {
  if (!std::isfinite(parse_number(cell).value_or(0)))
    return quote(cell) + " is not a finite number";
  if (is_word(cell)) return quote(cell) + " is not a number" + advice;
  return quote(cell) +
         " does not use the decimal mark that the file's first rows suggest; --decimal point or "
         "--decimal comma names the mark";
}

}  // namespace fastlogit
