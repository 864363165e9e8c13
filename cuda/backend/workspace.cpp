#include "backend/workspace.h"

#include <mutex>
#include <vector>

namespace fastlogit::gpu {
namespace {

/// A streamed fit uses this many at once: the resident rows, two partitions and a sample.
constexpr std::size_t kMaxIdleWorkspaces = 4;

struct IdleWorkspaces {
  std::mutex mutex;
  std::vector<Workspace*> items;
};

/// Never destroyed, since CUDA may shut down before static objects do.
IdleWorkspaces& get_idle_workspaces() {
  static auto* const idle = new IdleWorkspaces;
  return *idle;
}

}  // namespace

std::shared_ptr<Workspace> Workspace::acquire(const CudaOptions& options) {
  const Gpu& gpu = Gpu::get(options.index);
  gpu.select();
  // Another library may reset the GPU, which destroys every handle. The new context then has a new
  // legacy stream, and stream IDs are unique for the life of the process.
  unsigned long long context_id = 0;
  check(cudaStreamGetId(cudaStreamLegacy, &context_id), "identify its context");

  Workspace* workspace = nullptr;
  {
    IdleWorkspaces& idle = get_idle_workspaces();
    const std::lock_guard lock(idle.mutex);
    const auto is_on_gpu = [&](const Workspace* item) { return &item->gpu == &gpu; };
    std::erase_if(idle.items, [&](const Workspace* item) {
      return is_on_gpu(item) && item->context_id_ != context_id;
    });
    if (const auto found = std::ranges::find_if(idle.items, is_on_gpu); found != idle.items.end()) {
      workspace = *found;
      idle.items.erase(found);
    }
  }
  if (workspace == nullptr) workspace = new Workspace(gpu, context_id);
  std::shared_ptr<Workspace> owner(workspace, release);
  workspace->options = options;
  return owner;
}

void Workspace::release(Workspace* workspace) noexcept {
  std::unique_ptr<Workspace> owner(workspace);
  if (cudaStreamSynchronize(workspace->stream.get()) != cudaSuccess) return;
  // An idle workspace holds no array larger than a staging buffer.
  for (auto* array : {&workspace->scratch, &workspace->results, &workspace->curvatures})
    array->release_if_over(kStagingBytes);
  for (StagingBuffer& buffer : workspace->staging_buffers_)
    buffer.memory.release_if_over(kStagingBytes);
  workspace->models<float>().release_if_over(kStagingBytes);
  workspace->models<double>().release_if_over(kStagingBytes);

  IdleWorkspaces& idle = get_idle_workspaces();
  const std::lock_guard lock(idle.mutex);
  if (idle.items.size() < kMaxIdleWorkspaces)
    idle.items.insert(idle.items.begin(), owner.release());
}

}  // namespace fastlogit::gpu
