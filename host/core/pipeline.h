#pragma once

#include <functional>

namespace fastlogit {

/// Runs one at a time, in the order in which its work was taken.
using Step = std::function<void()>;
/// Runs beside other work.
using Work = std::function<Step()>;

/// Each thread calls `take(worker)`, one at a time, then the work that it gets, then that work's
/// step; so a worker holds one item at a time. Empty work ends the run. An exception from any stage
/// is rethrown when its item's turn comes, and no later step runs.
void run_pipeline(int threads, const std::function<Work(int)>& take);

}  // namespace fastlogit
