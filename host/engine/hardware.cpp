#include "engine/hardware.h"

#include <charconv>
#include <format>

#include "core/arithmetic.h"
#include "core/budget.h"
#include "core/names.h"
#include "core/stopwatch.h"
#include "core/text.h"
#include "core/threads.h"
#include "cpu/cpu_backend.h"
#include "engine/context_guard.h"
#include "engine/module_loader.h"
#include "engine/placement.h"
#include "fastlogit/error.h"
#include "reference/reference_backend.h"

namespace fastlogit {
namespace {

DeviceInfo reference_info() { return {{DeviceKind::reference}, true, false, "scalar float64"}; }

DeviceInfo cpu_info(int threads) {
  return {{DeviceKind::cpu},
          true,
          false,
          std::format("{}, {} thread{}", describe_cpu(), threads, threads == 1 ? "" : "s")};
}

OpenBackend open_cpu(const Problem& problem, int threads, std::string reason = {}) {
  Placed placed = place_on_cpu(problem, threads);
  return {std::move(placed.backend), cpu_info(threads), std::move(reason), 0, placed.streamed};
}

OpenBackend open_gpu(const Problem& problem, CudaOptions options, int neighbour) {
  const Stopwatch clock;
  const auto context = keep_cuda_context();
  try {
    const std::vector<DeviceInfo> gpus = cuda_module().devices();
    // With more ranks than GPUs, or a launcher that shows each rank one GPU, the numbers go round.
    const int count = static_cast<int>(gpus.size());
    if (options.index < count)
      options.index = problem.x.gpu.value_or((options.index + neighbour) % count);
    Placed placed = place_on_gpu(problem, options);
    placed.backend->own(context);
    return {std::move(placed.backend), gpus[options.index], "", clock.seconds(), placed.streamed};
  } catch (const MachineError& error) {
    throw MachineError(std::format("cannot use cuda:{}: {}", options.index, error.what()));
  }
}

/// Loads the CUDA module only if a GPU should finish sooner.
OpenBackend open_fastest(const Problem& problem, const CudaOptions& gpu, const Job& job) {
  const MatrixView& x = problem.x;
  const TimeEstimate estimate(
      job, static_cast<double>(x.elements() * (bytes_of(x.precision) + (x.is_sparse() ? 4 : 0))),
      gpu.threads);
  std::string reason = std::format("estimated {:.2g} s on the CPU and {:.2g} s on a GPU",
                                   estimate.cpu, estimate.gpu);
  if (job.sequential) {
    reason = "stochastic steps are quickest on the CPU";
  } else if (estimate.cpu <= estimate.gpu) {
    reason = "a GPU would not repay its start-up and the upload";
  } else if (!may_have_gpu()) {
    reason = "no NVIDIA driver is installed";
  } else {
    try {
      if (cuda_module().devices().at(0).emulated) throw MachineError("the GPU is emulated");
      OpenBackend opened = open_gpu(problem, gpu, job.neighbour);
      opened.reason = reason;
      return opened;
    } catch (const MachineError& error) {
      reason = error.what();
    }
  }
  return open_cpu(problem, gpu.threads, reason);
}

}  // namespace

Device Device::parse(std::string_view text) {
  if (text == "auto") return {DeviceKind::automatic};
  if (text == "cpu") return {DeviceKind::cpu};
  if (text == "reference") return {DeviceKind::reference};
  Device gpu{DeviceKind::cuda};
  if (text == "cuda") return gpu;
  if (text.starts_with("cuda:")) {
    const auto [stop, error] = std::from_chars(text.begin() + 5, text.end(), gpu.index);
    if (error == std::errc() && stop == text.end() && gpu.index >= 0) return gpu;
  }
  throw InputError(
      std::format("--device {}: must be auto, cpu, cuda, cuda:N or reference", quote(text)));
}

std::string Device::name() const {
  if (kind == DeviceKind::cuda) return std::format("cuda:{}", index);
  if (kind == DeviceKind::reference) return "reference";
  return kind == DeviceKind::cpu ? "cpu" : "auto";
}

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices = {reference_info(), cpu_info(default_threads())};
  try {
    for (const DeviceInfo& gpu : cuda_module().devices()) devices.push_back(gpu);
  } catch (const MachineError& error) {
    devices.push_back({{DeviceKind::cuda}, false, false, error.what()});
  }
  return devices;
}

OpenBackend open_backend(const Problem& problem, const MachineOptions& machine, const Job& job) {
  const int threads = thread_count(machine.threads);
  const DeviceKind kind = machine.device.kind;
  if (kind == DeviceKind::reference) return {open_reference_backend(problem), reference_info()};
  const CudaOptions gpu{machine.device.index, machine.cuda_path, threads};
  if (kind == DeviceKind::cuda || problem.x.gpu) return open_gpu(problem, gpu, job.neighbour);
  if (kind == DeviceKind::automatic) return open_fastest(problem, gpu, job);
  return open_cpu(problem, threads);
}

void adopt_first_device(OpenBackend& opened, const Cluster& cluster) {
  if (cluster.alone()) return;
  for (auto& [device, texts] :
       gather(cluster, std::pair(std::pair(opened.device.device, opened.device.emulated),
                                 std::pair(opened.device.description, opened.reason)))) {
    if (texts.first.empty()) continue;
    opened.device = {device.first, true, device.second, texts.first};
    opened.reason = texts.second;
    return;
  }
}

bool can_use(const MatrixView& x, const MachineOptions& machine) {
  const Device& device = machine.device;
  return !x.gpu || device.kind == DeviceKind::automatic ||
         (device.kind == DeviceKind::cuda && device.index == x.gpu);
}

Dataset on_host(Dataset data) {
  const MatrixView x = data.x;
  const auto copy = allocate_data(x.elements() * bytes_of(x.precision));
  const auto context = keep_cuda_context();
  cuda_module().download(x, copy.get());
  data.x = {copy.get(), x.precision, x.rows, x.columns, Layout::row_major, x.columns};
  data.storage.push_back(copy);
  return data;
}

std::vector<Target> targets_of(const std::vector<DeviceInfo>& devices) {
  std::vector<Target> targets;
  for (const DeviceInfo& info : devices) {
    if (!info.available) continue;
    if (info.device.kind != DeviceKind::cuda) {
      targets.push_back({info.device.name(), {info.device}});
      continue;
    }
    for (const CudaPath path : {CudaPath::single_pass, CudaPath::cublas}) {
      targets.push_back(
          {info.device.name() + " " + name_of(path) + (info.emulated ? " (emulated)" : ""),
           {info.device, path},
           info.emulated});
    }
  }
  return targets;
}

}  // namespace fastlogit
