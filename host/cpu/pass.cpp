// Picks the pass kernel for a matrix.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/pass.cpp"
#include <hwy/foreach_target.h>

#include "cpu/row_pass-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

template <class T>
void add_pass_of(const Problem& problem, const PassRequest& request, RowRange rows, double* sums) {
#if HWY_TARGET != HWY_SCALAR
  using D = hn::ScalableTag<T>;
  const auto row_pass = request.shift.empty() ? add_row_pass<D, false> : add_row_pass<D, true>;
  if (problem.x.layout == Layout::row_major && row_pass(problem, request, rows, sums)) return;
#endif
  cpu::add_column_pass(problem, request, rows, sums);
}

void add_pass(const Problem& problem, const PassRequest& request, RowRange rows, double* sums) {
  with_type(problem.x.precision,
            [&](auto zero) { add_pass_of<decltype(zero)>(problem, request, rows, sums); });
}

const char* instruction_set() {
  return HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET);
}

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fastlogit::cpu {

HWY_EXPORT(add_pass);
void add_pass(const Problem& problem, const PassRequest& request, RowRange rows, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_pass)(problem, request, rows, sums);
}

HWY_EXPORT(instruction_set);
const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

}  // namespace fastlogit::cpu
#endif
