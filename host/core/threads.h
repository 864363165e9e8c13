// The one place that knows about OpenMP.
#pragma once

#include <functional>
#include <optional>

#include "fastlogit/matrix.h"

namespace fastlogit {

/// The processors that this process may run on, within any quota; or OMP_NUM_THREADS if that is
/// set.
int default_threads();

/// The same, but at most an equal share of the machine among this many processes.
int default_threads(Index neighbours);

/// The number asked for, or the default. Throws InputError unless it is from 1 to 1,024.
int thread_count(std::optional<int> asked);

/// While it lives, `default_threads` on this thread gives the number asked for, if there is one.
class ThreadLimit {
 public:
  explicit ThreadLimit(std::optional<int> asked);
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit();

 private:
  std::optional<int> before_;
};

/// Runs `body(task, worker)` for each task below `tasks`, in any order. `worker` is below
/// `threads`, and no two calls in progress share one. Rethrows the lowest failed task's exception.
void parallel_for(Index tasks, int threads, const std::function<void(Index, int)>& body);

/// Runs `body(first, count)` on runs of `rows_per_task` rows.
void parallel_for_rows(Index rows, Index rows_per_task, int threads,
                       const std::function<void(Index, Index)>& body);

}  // namespace fastlogit
