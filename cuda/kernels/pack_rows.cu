// Copies a matrix of any layout that is already on the device into rows of one pitch.
#include "kernels/kernels.h"
#include "runtime/launch.cuh"

namespace fastlogit::gpu {
namespace {

template <class T>
FASTLOGIT_KERNEL(4)
pack_rows_kernel(const T* from, Index row_step, Index column_step, Index columns, Index pitch,
                 Index size, Index threads, T* to) {
  for (Index at = Index{blockIdx.x} * kBlockThreads + threadIdx.x; at < size; at += threads) {
    const Index column = at % pitch;
    to[at] = column < columns ? from[at / pitch * row_step + column * column_step] : T{0};
  }
}

}  // namespace

template <class T>
void pack_rows(const MatrixView& x, Index pitch, T* to, const Stream& stream) {
  constexpr Index kMostBlocks = 1 << 20;
  const Index size = x.rows * pitch;
  const Index blocks = std::min(divide_up(size, 4 * kBlockThreads), kMostBlocks);
  launch<0>(pack_rows_kernel<T>, blocks, stream, static_cast<const T*>(x.data), x.offset(1, 0),
            x.offset(0, 1), x.columns, pitch, size, blocks * kBlockThreads, to);
}

template decltype(pack_rows<float>) pack_rows<float>;
template decltype(pack_rows<double>) pack_rows<double>;

}  // namespace fastlogit::gpu
