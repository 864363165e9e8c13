#include "core/threads.h"

#include <omp.h>
#include <pthread.h>

#include <unistd.h>
#include <algorithm>
#include <cstdlib>
#include <exception>
#include <mutex>

#include "core/arithmetic.h"
#include "core/quotas.h"
#include "fastlogit/error.h"

namespace fastlogit {
namespace {

// libgomp's pool does not survive fork(): the child would wait for threads that it does not have.
void stop_pool_before_forks() {
  static std::once_flag once;
  std::call_once(once, [] {
    pthread_atfork([] { omp_pause_resource_all(omp_pause_hard); }, nullptr, nullptr);
  });
}

thread_local std::optional<int> thread_limit;

}  // namespace

int default_threads() {
  if (thread_limit) return *thread_limit;
  static const Index most =
      std::getenv("OMP_NUM_THREADS") != nullptr ? kUnlimited : quotas().processors;
  return static_cast<int>(std::min<Index>(omp_get_max_threads(), most));
}

int default_threads(Index neighbours) {
  const Index all = std::min<Index>(sysconf(_SC_NPROCESSORS_ONLN), quotas().processors);
  return static_cast<int>(std::clamp<Index>(all / neighbours, 1, default_threads()));
}

int thread_count(std::optional<int> asked) {
  if (asked && (*asked < 1 || *asked > 1024)) {
    throw InputError("--threads " + std::to_string(*asked) + ": must be from 1 to 1024");
  }
  return asked ? *asked : default_threads();
}

ThreadLimit::ThreadLimit(std::optional<int> asked) : before_(thread_limit) {
  if (asked) thread_limit = thread_count(asked);
}

ThreadLimit::~ThreadLimit() { thread_limit = before_; }

void parallel_for(Index tasks, int threads, const std::function<void(Index, int)>& body) {
  const int team = static_cast<int>(std::min<Index>(tasks, threads));
  if (team <= 1) {
    for (Index task = 0; task < tasks; ++task) body(task, 0);
    return;
  }
  stop_pool_before_forks();
  std::mutex mutex;
  std::exception_ptr failure;
  Index failed_task = tasks;
  // Guided: long runs of neighbouring tasks keep the prefetchers going, and short ones at the end
  // even out a thread that was held up.
#pragma omp parallel for num_threads(team) schedule(guided)
  for (Index task = 0; task < tasks; ++task) {
    try {
      body(task, omp_get_thread_num());
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (task < failed_task) {
        failed_task = task;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void parallel_for_rows(Index rows, Index rows_per_task, int threads,
                       const std::function<void(Index, Index)>& body) {
  parallel_for(divide_up(rows, rows_per_task), threads, [&](Index task, int /*worker*/) {
    body(task * rows_per_task, std::min(rows_per_task, rows - task * rows_per_task));
  });
}

}  // namespace fastlogit
