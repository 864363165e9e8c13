#include <algorithm>

#include "backend/cuda_backend.h"
#include "backend/workspace.h"
#include "core/stopwatch.h"

namespace fastlogit::gpu {

CudaCeilings measure_ceilings(int index) {
  constexpr int kRepeats = 8;
  const auto workspace = Workspace::acquire({index});
  const Workspace& work = *workspace;
  const auto rate = [&](Index bytes, const auto& copy) {
    copy();
    work.stream.wait();
    const Stopwatch clock;
    for (int repeat = 0; repeat < kRepeats; ++repeat) copy();
    work.stream.wait();
    return static_cast<double>(kRepeats * bytes) / clock.seconds();
  };
  // Far larger than L2.
  const Index bytes = std::min(Index{1} << 30, work.gpu.memory_bytes / 8);
  const DeviceArray<char> from(bytes);
  const DeviceArray<char> to(bytes);
  const PinnedArray<char> host(bytes / 4);
  std::fill_n(host.data(), bytes / 4, 1);
  return {rate(2 * bytes, [&] { work.stream.copy(to.data(), from.data(), bytes); }),
          rate(bytes / 4, [&] { work.stream.upload(to.data(), host.data(), bytes / 4); })};
}

}  // namespace fastlogit::gpu
