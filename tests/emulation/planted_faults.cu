// Kernels and host code with one mistake each, to show that the emulation's checkers bite.
#include <gtest/gtest.h>

#include "kernels/team.cuh"
#include "runtime/arrays.h"
#include "runtime/blas.h"

namespace fastlogit::gpu {
namespace {

enum class Mistake {
  none,
  no_barrier,
  divergent_barrier,
  unwritten_shared,
  past_shared,
  past_global,
  blocks_share_output,
  misaligned_vector,
};

/// Each block writes its values to its part of `out` in reverse, through shared memory.
FASTLOGIT_KERNEL(1)
reverse_kernel(Mistake mistake, const double* in, double* out) {
  const unsigned thread = threadIdx.x;
  const unsigned first = blockIdx.x * kBlockThreads;
  double value = in[first + thread + (mistake == Mistake::past_global ? 1 : 0)];
  if (mistake == Mistake::misaligned_vector) value = load_if(true, in + 1, 0)[0];
  if (mistake != Mistake::unwritten_shared || thread > 0) {
    shared_memory[thread + (mistake == Mistake::past_shared ? 1 : 0)] = value;
  }
  if (mistake != Mistake::no_barrier && (mistake != Mistake::divergent_barrier || thread < 100)) {
    __syncthreads();
  }
  const bool owns_output = mistake != Mistake::blocks_share_output;
  out[(owns_output ? first : 0) + thread] = shared_memory[kBlockThreads - 1 - thread];
}

class PlantedFault : public testing::Test {
 protected:
  static constexpr Index kSize = Index{2} * kBlockThreads;

  void queue(Mistake mistake, const double* input) {
    for (Index i = 0; i < kSize; ++i) host_.data()[i] = static_cast<double>(i);
    stream_.upload(in_.data(), host_.data(), kSize);
    launch<shared_bytes_for(1)>(reverse_kernel, 2, stream_, mistake, input, out_.data());
    stream_.download(host_.data(), out_.data(), kSize);
  }
  void run(Mistake mistake) {
    queue(mistake, in_.data());
    stream_.wait();
  }

  Stream stream_;
  PinnedArray<double> host_{kSize};
  DeviceArray<double> in_{kSize};
  DeviceArray<double> out_{kSize};
};

TEST_F(PlantedFault, TheResultArrivesOnlyAfterAWait) {
  queue(Mistake::none, in_.data());
  EXPECT_EQ(host_.data()[0], 0);
  stream_.wait();
  EXPECT_EQ(host_.data()[0], kBlockThreads - 1);
  EXPECT_EQ(host_.data()[kSize - 1], kBlockThreads);
}

TEST_F(PlantedFault, DivergentBarrier) {
  EXPECT_DEATH(run(Mistake::divergent_barrier), "diverged|unwritten shared");
}

TEST_F(PlantedFault, HostReadsDeviceMemory) { EXPECT_DEATH(std::printf("%f", *in_.data()), ""); }

TEST_F(PlantedFault, WrongLeadingDimension) {
  EXPECT_DEATH(Blas(stream_).transposed_product(in_.data(), 16, 32, 33, in_.data(), out_.data()),
               "cuBLAS operand");
}

#ifdef __SANITIZE_ADDRESS__
TEST_F(PlantedFault, PastSharedMemory) { EXPECT_DEATH(run(Mistake::past_shared), "poison"); }
TEST_F(PlantedFault, PastGlobalMemory) { EXPECT_DEATH(run(Mistake::past_global), "SEGV"); }
TEST_F(PlantedFault, MisalignedVector) {
  EXPECT_DEATH(run(Mistake::misaligned_vector), "misaligned");
}
#else
TEST_F(PlantedFault, PastSharedMemory) {
  EXPECT_DEATH(run(Mistake::past_shared), "past the launch");
}
TEST_F(PlantedFault, PastGlobalMemory) {
  EXPECT_DEATH(run(Mistake::past_global), "outside device");
}
TEST_F(PlantedFault, NoBarrier) { EXPECT_DEATH(run(Mistake::no_barrier), "unwritten shared"); }
TEST_F(PlantedFault, UnwrittenSharedMemory) {
  EXPECT_DEATH(run(Mistake::unwritten_shared), "unwritten shared");
}
TEST_F(PlantedFault, BlocksShareAnOutput) {
  EXPECT_DEATH(run(Mistake::blocks_share_output), "race between blocks");
}
TEST_F(PlantedFault, KernelReadsHostMemory) {
  const std::vector<double> on_host(kSize);
  EXPECT_DEATH((queue(Mistake::none, on_host.data()), stream_.wait()), "outside device");
}

/// Right in the order that the emulation happens to run threads in, and a race all the same.
FASTLOGIT_KERNEL(1)
broadcast_kernel(double* out) {
  if (threadIdx.x == 0) shared_memory[0] = 1;
  out[threadIdx.x] = shared_memory[0];
}

TEST_F(PlantedFault, RaceThatGivesTheRightAnswer) {
  EXPECT_DEATH((launch<8>(broadcast_kernel, 1, stream_, out_.data()), stream_.wait()),
               "race between threads");
}
#endif

}  // namespace
}  // namespace fastlogit::gpu
