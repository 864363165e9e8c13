// The estimate behind --device auto.
#pragma once

#include <algorithm>

namespace fastlogit {

struct Job {
  double passes = 1;
  bool sequential = false;  ///< Stochastic steps, which a GPU takes more slowly than a CPU.
  int neighbour = 0;  ///< Among the processes on this machine, each of which takes the next GPU.
};

/// Seconds for a whole job. The rates are round figures for a server with a data-centre GPU on
/// PCIe 4, and are assumed, not measured: measuring them would take longer than most jobs.
struct TimeEstimate {
  TimeEstimate(const Job& job, double bytes, int threads) {
    constexpr double kCoreBytesPerSecond = 15e9;
    constexpr double kMemoryBytesPerSecond = 150e9;
    constexpr double kCudaStartSeconds = 0.5;
    constexpr double kUploadBytesPerSecond = 20e9;
    constexpr double kGpuBytesPerSecond = 1000e9;
    constexpr double kGpuPassSeconds = 30e-6;  // Launches, and the wait for the result.
    const double host_rate = std::min(threads * kCoreBytesPerSecond, kMemoryBytesPerSecond);
    cpu = job.passes * bytes / host_rate;
    // Staging reads and writes each byte on the host.
    gpu = kCudaStartSeconds + bytes / std::min(kUploadBytesPerSecond, host_rate / 2) +
          job.passes * (kGpuPassSeconds + bytes / kGpuBytesPerSecond);
  }

  double cpu;
  double gpu;
};

}  // namespace fastlogit
