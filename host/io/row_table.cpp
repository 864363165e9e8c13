#include "io/row_table.h"

#include <cmath>
#include <utility>

#include "core/arithmetic.h"
#include "core/number_text.h"

namespace fastlogit {

void scan_runs(Index first, Index end, Index run, int threads,
               const std::function<Step(Index, Index, int)>& fill) {
  Index next = first;
  run_pipeline(end - first > run ? threads : 1, [&](int worker) -> Work {
    const Index start = std::exchange(next, std::min(next + run, end));
    if (start == next) return {};
    return [&, start, stop = next, worker] { return fill(start, stop, worker); };
  });
}

void RowTable::scan(const ReadingPlan& plan, int threads, const BlockWork& work) {
  origin->require_readable();
  std::vector<Block> blocks(threads);
  scan_runs(first_, end_, divide_up(1 << 16, std::ssize(origin->slots)), threads,
            [&](Index first, Index end, int worker) {
              blocks[worker].start(*origin, plan);
              fill(blocks[worker], first, end, plan.largest);
              return work(blocks[worker]);
            });
}

void RowTable::fill(Block& block, Index first, Index end, double largest) const {
  const std::vector<Index>& slots = origin->slots;
  std::vector<double> values(origin->header.size());
  for (Index i = first; i < end; ++i) {
    read_row(i, values.data());
    double* row = block.add_row(i + 1);
    for (Index slot = 0; slot < std::ssize(slots); ++slot) {
      const Index column = slots[slot];
      const bool plain = block.takes_numbers(slot) && std::abs(values[column]) <= largest &&
                         (texts_.empty() || texts_[column] == nullptr);
      row[slot] = plain ? values[column] : block.cell(slot, spell(column, values[column]));
    }
    for (const Index column : origin->kept) block.kept.push_back(spell(column, values[column]));
  }
}

std::string RowTable::spell(Index column, double value) const {
  if (!texts_.empty() && texts_[column] != nullptr)
    return std::isnan(value) ? "" : (*texts_[column])[static_cast<Index>(value)];
  return precision == Precision::float32 ? format_number(static_cast<float>(value))
                                         : format_number(value);
}

}  // namespace fastlogit
