#include "fastlogit/bench.h"

#include <algorithm>
#include <format>
#include <map>

#include "core/arithmetic.h"
#include "core/quotas.h"
#include "core/stopwatch.h"
#include "core/threads.h"
#include "engine/bench_timing.h"
#include "engine/hardware.h"
#include "engine/module_loader.h"
#include "fastlogit/error.h"
#include "reference/comparison.h"
#include "table/model_check.h"
#include "table/synthetic_plan.h"

namespace fastlogit {
namespace {

/// The reference is timed only on this many values or fewer; its Hessians are slow on wide rows.
constexpr Index kReferenceValues = 1 << 18;
constexpr Index kReferenceFeatures = 128;
/// The values checked when the host cannot hold them all.
constexpr Index kCheckedValues = 1 << 24;

Index row_bytes(const SyntheticOptions& data) {
  const Index element = bytes_of(data.precision);
  return data.nonzeros > 0 ? data.nonzeros * (element + 4) + 8 : data.features * element;
}

Index bytes_in(const SyntheticOptions& data) {
  return data.rows * (row_bytes(data) + bytes_of(data.precision));
}

std::vector<SyntheticOptions> shapes_for(const SyntheticOptions& asked, Index memory) {
  std::vector<SyntheticOptions> shapes;
  for (const Index features : asked.features != 0  ? std::vector{asked.features}
                              : asked.nonzeros > 0 ? std::vector<Index>{1 << 14, 1 << 19}
                                                   : std::vector<Index>{16, 128, 1024}) {
    SyntheticOptions shape = asked;
    shape.features = features;
    if (asked.rows != 0) {
      shapes.push_back(shape);
      continue;
    }
    for (const Index mebibytes : {1, 16, 128, 1024}) {
      shape.rows = (mebibytes << 20) / row_bytes(shape);
      if (shape.rows >= 100 && (mebibytes == 1 || bytes_in(shape) <= memory / 3))
        shapes.push_back(shape);
    }
  }
  return shapes;
}

class Bench {
 public:
  Bench(const BenchOptions& options, Index memory)
      : options_(options),
        memory_(memory),
        threads_(thread_count(options.threads)),
        report_{options.data.precision, options.steps, list_devices()} {
    for (Target target : targets_of(report_.devices)) {
      target.machine.threads = threads_;
      const DeviceKind kind = target.machine.device.kind;
      if (kind == DeviceKind::cpu && threads_ > 1)
        add({"cpu, 1 thread", {target.machine.device, {}, 1}});
      if (kind == DeviceKind::cpu)
        target.name = std::format("cpu, {} thread{}", threads_, threads_ > 1 ? "s" : "");
      add(target);
    }
    const DeviceInfo& last = report_.devices.back();
    if (!last.available) report_.notes.push_back("no GPU ran: " + last.description);
    if (last.emulated) report_.notes.emplace_back("the emulated GPU is checked, and never timed");
  }

  void run(const SyntheticOptions& shape) {
    // A fit takes up to 15% more than the data.
    const bool on_host = bytes_in(shape) <= memory_ / 4 * 3;
    const Shard checked{
        0, on_host ? 1 : std::min<Index>(divide_up(bytes_in(shape) / 4, kCheckedValues), 1 << 20)};
    const Dataset data = generate(shape, checked, threads_);
    const Problem problem{data.x, data.labels};
    const std::vector<double> model = flat_coefficients(true_model(shape));
    const PassRequest pass{Loss::logistic, model, {}, models_for(data.classes)};
    const ReferencePass reference(problem, pass, threads_);
    if (!on_host) {
      note(shape, std::format("the CPU did not run: the data is {} bytes, and {} are free",
                              bytes_in(shape), memory_));
    }
    const std::size_t first = report_.results.size();
    for (const Runner& runner : runners_) {
      if (!affordable(runner, shape, on_host)) continue;
      BenchResult result{runner.target.name, runner.target.machine.device, shape.rows,
                         shape.features, data.x.rows};
      try {
        OpenBackend opened = open_backend(problem, runner.target.machine);
        result.mismatch = reference.mismatch(opened.backend->evaluate(pass));
        if (result.passed() && !runner.target.emulated) {
          if (!on_host) opened.backend = generate_on_gpu(shape, runner.target.machine);
          result.times = time_backend(*opened.backend, pass, options_.steps, runner.ceiling);
          if (on_host && result.device.kind == DeviceKind::cuda)
            result.times->upload = opened.upload_seconds;
        }
        report_.results.push_back(result);
      } catch (const Error& error) {
        note(shape, std::format("{} did not run: {}", runner.target.name, error.what()));
      }
    }
    set_speedups(std::span(report_.results).subspan(first));
  }

  BenchReport finish() {
    report_.crossovers = find_crossovers(report_.results);
    return report_;
  }

 private:
  struct Runner {
    Target target;
    double ceiling;
  };

  void add(const Target& target) {
    const Device device = target.machine.device;
    const int threads = device.kind == DeviceKind::reference ? 1 : target.machine.threads.value();
    const std::string name =
        device.kind == DeviceKind::cuda
            ? device.name() + " copy, read plus written"
            : std::format("plain read on {} thread{}", threads, threads > 1 ? "s" : "");
    if (!target.emulated && !ceilings_.contains(name)) {
      // This also starts CUDA, so that no upload's time includes that.
      const CudaCeilings found = device.kind == DeviceKind::cuda
                                     ? cuda_module().measure_ceilings(device.index)
                                     : CudaCeilings{measure_read_ceiling(threads, memory_ / 3)};
      report_.ceilings.push_back({name, ceilings_[name] = found.copy});
      if (found.upload > 0)
        report_.ceilings.push_back({device.name() + " pinned upload", found.upload});
    }
    runners_.push_back({target, target.emulated ? 0 : ceilings_[name]});
  }

  static bool affordable(const Runner& runner, const SyntheticOptions& shape, bool on_host) {
    const DeviceKind kind = runner.target.machine.device.kind;
    if (kind == DeviceKind::reference || runner.target.emulated) {
      return shape.rows * shape.features <= kReferenceValues &&
             shape.features <= kReferenceFeatures;
    }
    return on_host || (kind == DeviceKind::cuda && shape.nonzeros == 0);
  }

  static std::unique_ptr<Backend> generate_on_gpu(const SyntheticOptions& shape,
                                                  const MachineOptions& machine) {
    const SyntheticPlan plan(shape, {});
    return cuda_module().generate({plan.recipe(), shape.precision, 0, shape.rows},
                                  {machine.device.index, machine.cuda_path});
  }

  /// The last CPU row is the one on all threads.
  static void set_speedups(std::span<BenchResult> results) {
    const auto cpu = std::find_if(results.rbegin(), results.rend(), [](const BenchResult& result) {
      return result.device.kind == DeviceKind::cpu;
    });
    if (cpu == results.rend() || !cpu->times) return;
    for (BenchResult& result : results) {
      if (!result.times) continue;
      BenchTimes& times = *result.times;
      times.speedup = cpu->times.value().solver / times.solver;
      if (times.upload)
        times.speedup_with_upload = cpu->times.value().solver / (times.solver + *times.upload);
    }
  }

  void note(const SyntheticOptions& shape, const std::string& text) {
    report_.notes.push_back(std::format("{} × {}: {}", shape.rows, shape.features, text));
  }

  const BenchOptions& options_;
  Index memory_;
  int threads_;
  BenchReport report_;
  std::map<std::string, double> ceilings_;
  std::vector<Runner> runners_;
};

}  // namespace

bool BenchReport::passed() const {
  return !results.empty() &&
         std::ranges::all_of(results, [](const auto& result) { return result.passed(); });
}

std::vector<Crossover> find_crossovers(const std::vector<BenchResult>& results) {
  // For each width and then each length, the best GPU speed-up without and with the upload.
  std::map<Index, std::map<Index, std::array<double, 2>>> best;
  for (const BenchResult& result : results) {
    if (!result.times || !result.times->speedup_with_upload) continue;
    auto& speedups = best[result.features][result.rows];
    speedups = {std::max(speedups[0], result.times->speedup.value_or(0)),
                std::max(speedups[1], *result.times->speedup_with_upload)};
  }
  std::vector<Crossover> crossovers;
  for (const auto& width : best) {
    const auto first_win = [&lengths = width.second](int kind) {
      std::optional<Index> rows;
      for (auto at = lengths.rbegin(); at != lengths.rend() && at->second[kind] > 1; ++at)
        rows = at->first;
      return rows;
    };
    crossovers.push_back({width.first, first_win(0), first_win(1)});
  }
  return crossovers;
}

BenchReport bench(const BenchOptions& options, const std::function<void(Index, Index)>& starting) {
  if (options.steps < 1)
    throw InputError(std::format("--steps {}: must be at least 1", options.steps));
  if (options.data.features < 0 || options.data.features > 1 << 26) {
    throw InputError(
        std::format("--features {}: must be from 1 to {}", options.data.features, 1 << 26));
  }
  const Index memory = available_memory();
  const std::vector<SyntheticOptions> shapes = shapes_for(options.data, memory);
  for (const SyntheticOptions& shape : shapes) {
    true_model(shape);  // Refuses bad options before any time is spent.
    if (shape.rows < 100)
      throw InputError(std::format("--rows {}: must be at least 100", shape.rows));
  }
  Bench all(options, memory);
  for (const SyntheticOptions& shape : shapes) {
    if (starting) starting(shape.rows, shape.features);
    all.run(shape);
  }
  return all.finish();
}

}  // namespace fastlogit
