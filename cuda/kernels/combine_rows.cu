// Combines blocks' partial results in float64. A second kernel, not atomics, keeps the order fixed.
#include "kernels/team.cuh"

namespace fastlogit::gpu {
namespace {

template <class T>
FASTLOGIT_KERNEL(4)
combine_rows_kernel(Combine how, const T* partials, Index count, Index width, Index stride,
                    int lanes, double* out) {
  const Team team(lanes);
  const Index column = Index{blockIdx.x} * lanes + team.lane;
  double value[1] = {0};
  if (column < width) {
    if (how != Combine::sum) value[0] = partials[column];
#pragma unroll 4
    for (Index row = team.index; row < count; row += team.count) {
      value[0] = combine<double>(how, value[0], partials[row * stride + column]);
    }
  }
  combine_threads(how, value, lanes, kBlockThreads);
  if (team.index == 0 && column < width) out[column] = value[0];
}

}  // namespace

template <class T>
void combine_rows(Combine how, const T* partials, Index count, Index width, Index stride,
                  double* out, const Stream& stream) {
  // A team for each row, while a team still reads a whole 32-byte sector.
  const int teams = std::min<int>(team_size(count, 1), kBlockThreads * sizeof(T) / 32);
  const int lanes = kBlockThreads / teams;
  launch<shared_bytes_for(1)>(combine_rows_kernel<T>, divide_up(width, lanes), stream, how,
                              partials, count, width, stride, lanes, out);
}

template decltype(combine_rows<float>) combine_rows<float>;
template decltype(combine_rows<double>) combine_rows<double>;

}  // namespace fastlogit::gpu
