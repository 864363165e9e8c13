// Copies the selected rows, with their labels and their weights in the sample.
#include "kernels/team.cuh"

namespace fastlogit::gpu {
namespace {

template <class T>
FASTLOGIT_KERNEL(4)
gather_rows_kernel(DeviceRows<T> data, Selection selection, int lanes, T* x, T* labels,
                   T* weights) {
  const Team team(lanes);
  const Index to = Index{blockIdx.x} * team.count + team.index;
  if (to >= selection.count) return;
  const Index window = selection.windows[to];
  const Index from = selection.draw.row_in(window);
  for (Index v = team.lane; v < data.vectors(); v += lanes) {
    reinterpret_cast<Vector<T>*>(x)[to * data.vectors() + v] =
        load_if(true, data.x, from * data.vectors() + v);
  }
  if (team.lane != 0) return;
  labels[to] = data.labels[from];
  weights[to] = static_cast<T>(weight_of(data, from) *
                               selection.draw.weight(selection.scores[window], selection.rate));
}

}  // namespace

template <class T>
void gather_rows(const DeviceRows<T>& data, const Selection& selection, T* x, T* labels, T* weights,
                 const Stream& stream) {
  const int lanes = team_size(data.vectors(), 1);
  launch<0>(gather_rows_kernel<T>, divide_up(selection.count, kBlockThreads / lanes), stream, data,
            selection, lanes, x, labels, weights);
}

template decltype(gather_rows<float>) gather_rows<float>;
template decltype(gather_rows<double>) gather_rows<double>;

}  // namespace fastlogit::gpu
