#include "engine/placement.h"

#include "core/budget.h"
#include "core/mapping.h"
#include "core/quotas.h"
#include "cpu/cpu_backend.h"
#include "engine/module_loader.h"
#include "scale/pager.h"
#include "scale/streamed_backend.h"

namespace fastlogit {
namespace {

/// A part is long enough to hide a request's latency. It does not depend on the load, so nor do the
/// bits of a result.
StreamPlan plan_for_host(const Problem& problem, int threads) {
  const Index part = std::clamp<Index>(data_budget() / 8, 16 << 10, 64 << 20);
  const Index bytes = bytes_in(problem);
  // Three parts are in memory at once, and a sample takes about a fortieth of the rows.
  const Index spare = spare_data_budget() - 3 * part - bytes / 40;
  return {
      .part_bytes = part, .kept_bytes = bytes > data_budget() ? spare : bytes, .threads = threads};
}

}  // namespace

Placed place_on_cpu(const Problem& problem, int threads) {
  if (!is_mapped(problem.x.data) || bytes_in(problem) <= data_budget())
    return {open_cpu_backend(problem, threads)};
  StreamPlan plan = plan_for_host(problem, threads);
  plan.open_part = [threads](const Problem& part) { return open_cpu_backend(part, threads); };
  plan.open_sample = [threads](const Problem& rows) { return place_on_cpu(rows, threads).backend; };
  return {open_streamed(problem, std::move(plan)), true};
}

Placed place_on_gpu(const Problem& problem, const CudaOptions& options) {
  CudaModule& module = cuda_module();
  // The rest of the GPU's memory is for samples, Hessians and cuBLAS.
  const Index room = std::min(module.free_bytes(options.index) / 8 * 7 - (128 << 20),
                              memory_limit().value_or(kUnlimited) / 2);
  const Index needed = module.bytes_needed(problem);
  if (needed <= room || room <= 0 || problem.x.gpu) return {module.open(problem, options)};

  const double host_share = static_cast<double>(bytes_in(problem)) / static_cast<double>(needed);
  const auto on_host = [&](Index bytes) {
    return static_cast<Index>(host_share * static_cast<double>(bytes));
  };
  StreamPlan plan = plan_for_host(problem, options.threads);
  plan.part_bytes = std::min(plan.part_bytes, std::max<Index>(on_host(room / 8), 16 << 10));
  plan.resident_bytes = on_host(room) - 3 * plan.part_bytes - bytes_in(problem) / 40;
  plan.kept_bytes += std::max<Index>(plan.resident_bytes, 0);
  plan.open_part = [&module, options](const Problem& part) { return module.open(part, options); };
  plan.open_sample = [options](const Problem& rows) { return place_on_gpu(rows, options).backend; };
  return {open_streamed(problem, std::move(plan)), true};
}

}  // namespace fastlogit
