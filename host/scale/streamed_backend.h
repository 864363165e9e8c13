// A back end for rows that do not all fit where they are used.
#pragma once

#include "core/backend.h"

namespace fastlogit {

using Opener = std::function<std::unique_ptr<Backend>(const Problem&)>;

struct StreamPlan {
  Index part_bytes = 0;
  /// The first rows, up to this many bytes, have a back end that stays open.
  Index resident_bytes = 0;
  /// The first rows' pages, up to this many bytes, are never let go.
  Index kept_bytes = 0;
  int threads = 1;
  Opener open_part;
  Opener open_sample;  ///< A sample may have to be streamed too.
};

/// The rows beyond the resident ones pass through two back ends, so that one is filled while the
/// other computes. The problem must outlive the result.
std::unique_ptr<Backend> open_streamed(const Problem& problem, StreamPlan plan);

}  // namespace fastlogit
