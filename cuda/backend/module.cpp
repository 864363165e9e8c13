// The module's entry point.
#include <string>
#include <string_view>

#include "backend/cuda_backend.h"
#include "core/cuda_module.h"
#include "fastlogit/error.h"
#include "runtime/device.h"

namespace fastlogit {
namespace {

#ifdef FASTLOGIT_EMULATED
constexpr bool kEmulated = true;
#else
constexpr bool kEmulated = false;
#endif

class Module final : public CudaModule {
 public:
  std::vector<DeviceInfo> devices() override {
    std::vector<DeviceInfo> all;
    const int count = gpu::count_devices();
    for (int index = 0; index < count; ++index) {
      const gpu::Gpu& gpu = gpu::Gpu::get(index);
      all.push_back({{DeviceKind::cuda, index},
                     true,
                     kEmulated,
                     gpu.name + ", sm_" + std::to_string(gpu.compute_capability) + ", " +
                         std::to_string(gpu.memory_bytes >> 20) + " MiB"});
    }
    return all;
  }

  std::unique_ptr<Backend> open(const Problem& problem, const CudaOptions& options) override {
    return (problem.x.is_sparse() ? gpu::open_sparse : gpu::open_uploaded)(problem, options);
  }

  std::unique_ptr<Backend> generate(const SyntheticRows& rows,
                                    const CudaOptions& options) override {
    return gpu::open_generated(rows, options);
  }

  Index bytes_needed(const Problem& problem) override {
    return (problem.x.is_sparse() ? gpu::sparse_bytes_needed : gpu::dense_bytes_needed)(problem);
  }

  Index free_bytes(int index) override {
    gpu::Gpu::get(index).select();
    return gpu::free_bytes();
  }

  void download(const MatrixView& x, void* host) override { gpu::download(x, host); }

  CudaCeilings measure_ceilings(int index) override {
    if (kEmulated) throw MachineError("an emulated GPU has no speed to measure");
    return gpu::measure_ceilings(index);
  }
};

}  // namespace

extern "C" [[gnu::visibility("default")]] void* fastlogit_cuda_module(const char* version) {
  static Module module;
  return std::string_view(version) == FASTLOGIT_VERSION ? static_cast<CudaModule*>(&module)
                                                        : nullptr;
}

}  // namespace fastlogit
