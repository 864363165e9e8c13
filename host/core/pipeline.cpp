#include "core/pipeline.h"

#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

#include "core/threads.h"

namespace fastlogit {
namespace {

class Pipeline {
 public:
  explicit Pipeline(const std::function<Work(int)>& take) : take_(take) {}

  bool run_one(int worker) {
    std::unique_lock lock(taking_);
    if (ended_) return false;
    const Index ticket = tickets_++;
    Step step;
    try {
      const Work work = take_(worker);
      if (!work) ended_ = true;
      lock.unlock();
      if (work) step = work();
    } catch (...) {
      ended_ = true;
      if (lock) lock.unlock();
      step = [error = std::current_exception()] { std::rethrow_exception(error); };
    }
    wait_for(ticket);
    try {
      if (step && !failure) step();
    } catch (...) {
      failure = std::current_exception();
      ended_ = true;
    }
    ++turn_;
    turn_.notify_all();
    return true;
  }

  std::exception_ptr failure;

 private:
  // Most waits are shorter than the time that a sleeping thread takes to wake.
  void wait_for(Index ticket) const {
    for (int tries = 0; tries < 1000 && turn_ != ticket; ++tries) std::this_thread::yield();
    for (Index turn = turn_; turn != ticket; turn = turn_) turn_.wait(turn);
  }

  const std::function<Work(int)>& take_;
  std::mutex taking_;
  Index tickets_ = 0;
  std::atomic<Index> turn_ = 0;
  std::atomic<bool> ended_ = false;
};

}  // namespace

void run_pipeline(int threads, const std::function<Work(int)>& take) {
  Pipeline pipeline(take);
  parallel_for(threads, threads, [&](Index /*task*/, int worker) {
    while (pipeline.run_one(worker)) {
    }
  });
  if (pipeline.failure) std::rethrow_exception(pipeline.failure);
}

}  // namespace fastlogit
