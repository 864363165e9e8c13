// Runs a kernel. A block's threads are fibers that stop at barriers and shuffles. Each warp runs
// alone as far as the next barrier, which is the widest skew that hardware could produce.
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <span>

#include "emulation/device_language.h"
#include "emulation/fault.h"
#include "emulation/queue.h"
#include "emulation/races.h"

// NOLINTBEGIN(readability-identifier-naming)
uint3 threadIdx;
uint3 blockIdx;
// NOLINTEND(readability-identifier-naming)
alignas(16) double shared_memory[(48 << 10) / sizeof(double)];

namespace fastlogit::emulation {
namespace {

namespace context = boost::context::detail;

constexpr std::size_t kWarp = 32;
constexpr std::size_t kMostThreads = 1024;
// Not a multiple of 4 KiB, or the tops of all stacks would compete for the same cache sets.
constexpr std::size_t kStackBytes = (64 << 10) + 576;

enum class Stop { finished, barrier, shuffle };

struct Thread {
  context::fcontext_t resume_at = nullptr;
  Stop stop = Stop::finished;
  int line = 0;
  int lane_xor = 0;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
};

std::array<Thread, kMostThreads> threads;
const std::function<void()>* kernel = nullptr;
context::fcontext_t scheduler = nullptr;

std::span<char> stacks() {
  constexpr std::size_t kBytes = kMostThreads * kStackBytes;
  static void* const memory =
      mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fault("no memory for the threads' stacks");
  return {static_cast<char*>(memory), kBytes};
}

struct StackRange {
  const void* bottom = nullptr;
  std::size_t bytes = 0;
};
StackRange scheduler_stack;

/// AddressSanitizer has to be told of every change of stack.
void leave_for([[maybe_unused]] StackRange next, [[maybe_unused]] void** saved) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(saved, next.bottom, next.bytes);
#endif
}
void arrive([[maybe_unused]] void* saved, [[maybe_unused]] StackRange& previous) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(saved, &previous.bottom, &previous.bytes);
#endif
}

void stop_at(Stop stop, int line) {
  threads[threadIdx.x].stop = stop;
  threads[threadIdx.x].line = line;
  void* saved = nullptr;
  leave_for(scheduler_stack, &saved);
  scheduler = context::jump_fcontext(scheduler, nullptr).fctx;
  arrive(saved, scheduler_stack);
}

/// A fiber never ends: it serves the same thread of every block.
void serve(context::transfer_t from) {
  scheduler = from.fctx;
  arrive(nullptr, scheduler_stack);
  while (true) {
    (*kernel)();
    stop_at(Stop::finished, 0);
  }
}

void resume(std::size_t index) {
  Thread& thread = threads[index];
  char* stack = &stacks()[index * kStackBytes];
  if (thread.resume_at == nullptr) {
    thread.resume_at = context::make_fcontext(stack + kStackBytes, kStackBytes, serve);
  }
  threadIdx = {static_cast<unsigned>(index), 0, 0};
  races::running_thread = static_cast<int>(index);
  void* saved = nullptr;
  StackRange left;
  leave_for({stack, kStackBytes}, &saved);
  thread.resume_at = context::jump_fcontext(thread.resume_at, nullptr).fctx;
  arrive(saved, left);
  races::running_thread = races::kHost;
}

void require_together(const Thread& one, const Thread& other) {
  if (one.stop != other.stop || one.line != other.line) {
    fault("threads diverged at a barrier or a shuffle");
  }
}

void run_warp(std::size_t first) {
  const std::span<Thread> warp(&threads[first], kWarp);
  do {
    for (std::size_t lane = 0; lane < kWarp; ++lane) resume(first + lane);
    for (std::size_t lane = 0; lane < kWarp; ++lane) {
      require_together(warp[lane], warp[0]);
      warp[lane].received = warp[lane ^ warp[lane].lane_xor].sent;
    }
  } while (warp[0].stop == Stop::shuffle);
}

void run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  kernel = &thread;
  const std::span shared(reinterpret_cast<char*>(shared_memory), config.dynamicSmemBytes);
  ASAN_POISON_MEMORY_REGION(shared_memory, sizeof(shared_memory));
  ASAN_UNPOISON_MEMORY_REGION(shared.data(), shared.size());
  races::start_launch(stacks(), shared);
  // Last block first: code that counts on the usual order must not pass.
  for (unsigned block = config.gridDim.x; block-- > 0;) {
    blockIdx = {block, 0, 0};
    std::memset(shared.data(), 0xFF, shared.size());
    races::start_block();
    do {
      for (std::size_t first = 0; first < config.blockDim.x; first += kWarp) {
        run_warp(first);
        require_together(threads[first], threads[0]);
      }
      races::pass_barrier();
    } while (threads[0].stop == Stop::barrier);
  }
}

}  // namespace

void wait_for_block(int line) { stop_at(Stop::barrier, line); }

std::uint64_t exchange_in_warp(unsigned mask, std::uint64_t value, int lane_xor, int line) {
  if (mask != ~0U || lane_xor >= static_cast<int>(kWarp)) fault("only whole warps may shuffle");
  Thread& thread = threads[threadIdx.x];
  thread.sent = value;
  thread.lane_xor = lane_xor;
  stop_at(Stop::shuffle, line);
  return thread.received;
}

cudaError_t queue_kernel(const cudaLaunchConfig_t& config, void (*run)(const void*),
                         const std::shared_ptr<const void>& call) {
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  if (grid.x == 0 || block.x == 0 || block.x > kMostThreads) return cudaErrorInvalidConfiguration;
  if (config.dynamicSmemBytes > sizeof(shared_memory)) return cudaErrorInvalidValue;
  if (grid.y * grid.z * block.y * block.z != 1 || block.x % kWarp != 0) {
    fault("only one-dimensional launches of whole warps are emulated");
  }
  queue_work(config.stream, [=] { run_grid(config, [&] { run(call.get()); }); });
  return cudaSuccess;
}

}  // namespace fastlogit::emulation
