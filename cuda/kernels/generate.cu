// Synthetic rows, made where they will be used. A thread makes a row, since each value depends on
// the one before it.
#include <thrust/for_each.h>

#include "kernels/kernels.h"
#include "runtime/thrust.cuh"

namespace fastlogit::gpu {
namespace {

template <class T>
struct MakeRow {
  SyntheticRecipe recipe;
  Index first_row;
  Index pitch;
  T* x;
  T* labels;

  __device__ void operator()(Index i) const {
    T* row = x + i * pitch;
    labels[i] = make_row(recipe, first_row + i, row);
    for (Index j = recipe.numeric + recipe.levels; j < pitch; ++j) row[j] = 0;
  }
};

}  // namespace

template <class T>
void generate_rows(const SyntheticRecipe& recipe, Index first_row, Index rows, Index pitch, T* x,
                   T* labels, const Stream& stream) {
  with_thrust(stream, "generate rows", [&](const auto& policy) {
    thrust::for_each_n(policy, from_zero(), rows, MakeRow<T>{recipe, first_row, pitch, x, labels});
  });
}

template decltype(generate_rows<float>) generate_rows<float>;
template decltype(generate_rows<double>) generate_rows<double>;

}  // namespace fastlogit::gpu
