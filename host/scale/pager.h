// Brings runs of a problem's rows from storage, one ahead of the run in use.
#pragma once

#include "core/backend.h"

namespace fastlogit {

struct RowRun {
  Index first = 0;
  Index count = 0;
};

/// Calls `visit(k, rows)` on each of `runs` in turn. The pages of rows from `kept_rows` on are let
/// go after their turn. Memory that is not a mapped file is left alone.
void page_through(const Problem& problem, std::span<const RowRun> runs, Index kept_rows,
                  const std::function<void(Index, const Problem&)>& visit);

/// Of the matrix and its vectors, in host memory.
Index bytes_in(const Problem& problem);

}  // namespace fastlogit
