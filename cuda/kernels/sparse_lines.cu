// Products of sparse lines with dense vectors, in float64. With rows for lines they are the
// margins. With pieces of columns they are the gradient, which so needs no atomics and has a fixed
// order.
#include "kernels/team.cuh"

namespace fastlogit::gpu {
namespace {

template <class T>
FASTLOGIT_KERNEL(4)
line_products_kernel(DeviceLines<T> lines, DenseVectors vectors, int lanes, ProductsOut out) {
  const Team team(lanes);
  // Neighbouring blocks take the same lines for different vectors, and so share them through L2.
  const Index k = blockIdx.x % vectors.count;
  const Index line = blockIdx.x / vectors.count * team.count + team.index;
  const double* vector = vectors.values + k * vectors.pitch;
  const double sum = line_dot(team, lines, line, line < lines.count, vector);
  if (line >= lines.count || team.lane != 0) return;
  out.values[line * out.line_step + k * out.vector_step] =
      sum + (vectors.has_intercepts ? vector[vectors.pitch - 1] : 0);
}

template <class T>
FASTLOGIT_KERNEL(4)
spread_lines_kernel(DeviceLines<T> lines, Index pitch, T* dense) {
  const Team team(kWarpThreads);
  const Index line = Index{blockIdx.x} * team.count + team.index;
  for (Index j = team.lane; line < lines.count && j < pitch; j += team.lanes)
    dense[line * pitch + j] = 0;
  __syncthreads();  // Another lane's zero must not land on a value.
  if (line >= lines.count) return;
  for (Index at = lines.starts[line] + team.lane; at < lines.starts[line + 1]; at += team.lanes) {
    dense[line * pitch + lines.indices[at]] = lines.values[at];
  }
}

}  // namespace

template <class T>
void line_products(const DeviceLines<T>& lines, const DenseVectors& vectors, const ProductsOut& out,
                   const Stream& stream) {
  const int lanes = std::min(team_size(std::max<Index>(lines.usual_length, 1)), kWarpThreads);
  launch<shared_bytes_for(1)>(line_products_kernel<T>,
                              divide_up(lines.count, kBlockThreads / lanes) * vectors.count, stream,
                              lines, vectors, lanes, out);
}

template <class T>
void spread_lines(const DeviceLines<T>& lines, Index pitch, T* dense, const Stream& stream) {
  launch<0>(spread_lines_kernel<T>, divide_up(lines.count, kBlockThreads / kWarpThreads), stream,
            lines, pitch, dense);
}

template decltype(line_products<float>) line_products<float>;
template decltype(line_products<double>) line_products<double>;
template decltype(spread_lines<float>) spread_lines<float>;
template decltype(spread_lines<double>) spread_lines<double>;

}  // namespace fastlogit::gpu
