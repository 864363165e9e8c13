// A deterministic race checker. Kernels built with -fsanitize=thread report every load and store
// to it, in place of libtsan. Within a block only __syncthreads orders two threads, and within a
// launch nothing orders two blocks: our kernels use no atomics.
#pragma once

#include <cstdint>
#include <span>

namespace fastlogit::emulation {

/// Who touched four bytes, and when. Time moves on at every barrier, block and launch.
struct Touch {
  std::uint64_t time : 48 = 0;
  std::uint64_t thread : 16 = 0;
};

struct History {
  Touch write;
  Touch read;
};

namespace races {

inline constexpr int kHost = -1;
inline int running_thread = kHost;

/// `stacks` is the threads' private memory.
void start_launch(std::span<const char> stacks, std::span<const char> shared);
void start_block();
void pass_barrier();

}  // namespace races
}  // namespace fastlogit::emulation
