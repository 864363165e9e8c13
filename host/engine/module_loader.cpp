#include "engine/module_loader.h"

#include <dlfcn.h>
#include <cstdlib>

#include "core/modules.h"
#include "core/mpi_module.h"
#include "fastlogit/error.h"

namespace fastlogit {

namespace {

constexpr ModuleName kCuda = {"cuda", "CUDA", "FASTLOGIT_CUDA_MODULE", "nvcc"};

/// Once it is loaded, the module finds it by its name.
void load_cublas_from_elsewhere() {
  const auto load = [](const char* root, const char* folder) {
    return root != nullptr && root[0] == '/' &&
           dlopen((std::string(root) + folder + "/libcublas.so.13").c_str(), RTLD_LAZY) != nullptr;
  };
  if (load(secure_getenv("FASTLOGIT_CUBLAS_PATH"), "")) return;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (load(secure_getenv(variable), "/lib64") || load(secure_getenv(variable), "/lib")) return;
  }
  load("/usr/local/cuda", "/lib64");
}

void* load_cuda() {
  try {
    return load_module(kCuda);
  } catch (const MachineError& error) {
    if (!std::string_view(error.what()).contains("libcublas")) throw;
    load_cublas_from_elsewhere();
    return load_module(kCuda);
  }
}

}  // namespace

CudaModule& cuda_module() {
  static void* const module = load_cuda();
  return *static_cast<CudaModule*>(module);
}

bool may_have_gpu() {
  static const bool driver =
      secure_getenv(kCuda.variable) != nullptr || dlopen("libcuda.so.1", RTLD_LAZY) != nullptr;
  return driver;
}

Cluster Cluster::join() {
  // mpirun says how many ranks there are. Slurm's srun does too, but they are MPI's only under
  // PMIx.
  const char* ranks = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (ranks == nullptr && std::getenv("PMIX_RANK") != nullptr)
    ranks = std::getenv("SLURM_STEP_NUM_TASKS");
  if (ranks == nullptr || std::string_view(ranks) == "1") return {};
  void* module = load_module({"mpi", "MPI", "FASTLOGIT_MPI_MODULE", "Open MPI"});
  return Cluster(static_cast<MpiModule*>(module)->start());
}

}  // namespace fastlogit
