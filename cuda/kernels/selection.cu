// Picks the windows that a draw keeps. Thrust's sums have a fixed order on any one GPU.
#include <thrust/copy.h>
#include <thrust/reduce.h>

#include "kernels/kernels.h"
#include "runtime/thrust.cuh"

namespace fastlogit::gpu {
namespace {

struct IsKept {
  SampleDraw draw;
  const float* scores;
  double rate;

  __host__ __device__ bool operator()(Index window) const {
    return draw.keeps(window, scores[window], rate);
  }
};

}  // namespace

Selection select_windows(const SampleDraw& draw, const float* scores, Index windows, Index* kept,
                         const Stream& stream) {
  return with_thrust(stream, "draw a sample", [&](const auto& policy) {
    const double rate = draw.rate(thrust::reduce(policy, scores, scores + windows, 0.0));
    const Index* end = thrust::copy_if(policy, from_zero(), from_zero() + windows, kept,
                                       IsKept{draw, scores, rate});
    return Selection{draw, scores, rate, kept, end - kept};
  });
}

}  // namespace fastlogit::gpu
