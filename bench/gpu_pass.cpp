// One pass on the GPU, timed by CUDA events, and the upload; over shapes and tuning candidates.
// FASTLOGIT_BENCH_BYTES sets the size of the matrix (default 8e9).
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <format>
#include <print>

#include "backend/cuda_backend.h"
#include "backend/paths.h"
#include "backend/upload.h"
#include "core/buffer.h"
#include "core/stopwatch.h"
#include "core/threads.h"
#include "table/synthetic_plan.h"

namespace fastlogit::gpu {
namespace {

CudaCeilings ceilings;

Index get_matrix_bytes() {
  const char* requested = std::getenv("FASTLOGIT_BENCH_BYTES");
  return static_cast<Index>(requested == nullptr ? 8e9 : std::stod(requested));
}

/// The last matrix is cached, since a shape's candidates run one after another.
template <class T>
const Resident<T>& get_matrix(const SyntheticOptions& shape, const Stream& stream) {
  static std::unique_ptr<Resident<T>> matrix;
  static Index classes = 0;
  if (matrix && matrix->shape.features == shape.features && classes == shape.classes)
    return *matrix;
  matrix.reset();
  matrix = std::make_unique<Resident<T>>(DataShape{shape.rows, shape.features});
  classes = shape.classes;
  fill_generated(*matrix, SyntheticPlan(shape, {}).recipe(), 0, stream);
  return *matrix;
}

template <class T>
void time_pass(benchmark::State& state, const SyntheticOptions& shape, const CudaOptions& options) {
  const auto workspace = Workspace::acquire(options);
  Workspace& work = *workspace;
  const Resident<T>& matrix = get_matrix<T>(shape, work.stream);
  const auto path = choose_path<T>(matrix.shape, work);
  const PassRule rule{.classes = shape.classes == 2 ? 1 : shape.classes};
  std::vector<double> coefficients(rule.classes * (shape.features + 1));
  for (Index k = 0; k < std::ssize(coefficients); ++k) coefficients[k] = 0.05 * std::sin(k);
  const auto models = work.models<T>().send(matrix.rows(), work.stream, coefficients);
  double* sums = work.results.ensure(rule.classes * PassSums::per_model(shape.features));
  queue_pass(*path, matrix.rows(), models, rule, work, sums);  // Allocates its scratch memory.

  const Event start;
  const Event stop;
  double seconds = 0;
  for ([[maybe_unused]] auto iteration : state) {
    start.record(work.stream);
    queue_pass(*path, matrix.rows(), models, rule, work, sums);
    stop.record(work.stream);
    stop.wait();
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "time a pass");
    state.SetIterationTime(milliseconds / 1e3);
    seconds += milliseconds / 1e3;
  }
  const auto bytes =
      static_cast<double>(state.iterations() * shape.rows * (shape.features + 1) * sizeof(T));
  state.counters["GB/s"] = bytes / seconds / 1e9;
  state.counters["%_of_copy"] = 100 * bytes / seconds / ceilings.copy;
}

template <class T>
void register_pass(const std::string& name, const SyntheticOptions& shape, CudaPath path,
                   const CudaTuning& tuning) {
  const std::string full_name =
      std::format("float{}/{}{}/{}", 8 * sizeof(T), shape.features,
                  shape.classes > 2 ? std::format("/classes:{}", shape.classes) : "", name);
  benchmark::RegisterBenchmark(full_name.c_str(), time_pass<T>, shape,
                               CudaOptions{0, path, 1, tuning})
      ->UseManualTime()
      ->Iterations(5)
      ->Unit(benchmark::kMillisecond);
}

template <class T>
void register_binary_passes() {
  for (const Index features : {4, 16, 32, 50, 100, 256, 384, 784, 1001, 2048, 4096}) {
    const SyntheticOptions shape{get_matrix_bytes() / (features * Index{sizeof(T)}), features};
    register_pass<T>("default", shape, CudaPath::automatic, {});
    const Index vectors = DeviceRows<T>{.features = features}.vectors();
    for (const auto [vectors_per_lane, rows] : kRegisterShapes) {
      if (vectors < vectors_per_lane || vectors > Index{kBlockThreads} * vectors_per_lane) continue;
      register_pass<T>(std::format("vectors:{}", vectors_per_lane), shape, CudaPath::single_pass,
                       {vectors_per_lane});
    }
    for (const Index rows : {32, 512}) {
      register_pass<T>(std::format("rows_per_team:{}", rows), shape, CudaPath::single_pass,
                       {.rows_per_team = rows});
    }
    register_pass<T>("cublas", shape, CudaPath::cublas, {});
    for (const Index mebibytes : {32, 256}) {
      register_pass<T>(std::format("cublas/tile_MiB:{}", mebibytes), shape, CudaPath::cublas,
                       {.tile_rows = (mebibytes << 20) / (vectors * kVectorBytes)});
    }
  }
}

/// On a quarter of the bytes. scripts/bundle/torch_pass.py has the same shapes.
void register_softmax_passes() {
  for (const auto& [features, classes] :
       {std::pair<Index, Index>(128, 3), {784, 10}, {384, 45}, {512, 100}, {768, 1000}}) {
    const SyntheticOptions shape{
        .rows = get_matrix_bytes() / (16 * features), .features = features, .classes = classes};
    register_pass<float>("default", shape, CudaPath::automatic, {});
    for (const Index rows : {256, 4096, 16384}) {
      register_pass<float>(std::format("chunk_rows:{}", rows), shape, CudaPath::automatic,
                           {.chunk_rows = rows});
    }
    for (const Index rows : {4096, 65536}) {
      register_pass<float>(std::format("tile_rows:{}", rows), shape, CudaPath::automatic,
                           {.tile_rows = rows});
    }
  }
}

/// From ordinary host memory, with all threads staging.
void time_upload(benchmark::State& state, Layout layout, const CudaTuning& tuning) {
  constexpr Index kFeatures = 128;
  const Index rows = get_matrix_bytes() / (16 * kFeatures);
  static const Buffer<float> values = [&] {
    Buffer<float> ones(rows * kFeatures);
    std::ranges::fill(ones.span(), 1.0F);
    return ones;
  }();
  const Problem problem{{values.data(), Precision::float32, rows, kFeatures, layout,
                         layout == Layout::row_major ? kFeatures : rows}};
  const auto work = Workspace::acquire({0, CudaPath::automatic, default_threads(), tuning});
  const Resident<float> resident(DataShape::of(problem));
  const auto upload = [&] {
    queue_upload(problem, resident, *work);
    work->stream.wait();
  };
  upload();  // Allocates the staging buffers.
  const Stopwatch clock;
  for ([[maybe_unused]] auto iteration : state) upload();
  const double rate =
      static_cast<double>(state.iterations() * rows * kFeatures * sizeof(float)) / clock.seconds();
  state.counters["GB/s"] = rate / 1e9;
  state.counters["%_of_pinned"] = 100 * rate / ceilings.upload;
}

void register_uploads() {
  const auto add = [](const std::string& name, Layout layout, const CudaTuning& tuning) {
    benchmark::RegisterBenchmark(("upload/" + name).c_str(), time_upload, layout, tuning)
        ->UseRealTime()
        ->Iterations(3)
        ->Unit(benchmark::kMillisecond);
  };
  add("rows/default", Layout::row_major, {});
  add("columns/default", Layout::column_major, {});
  for (const Index mebibytes : {4, 8, 32, 64})
    add(std::format("rows/staging_MiB:{}", mebibytes), Layout::row_major,
        {.staging_bytes = mebibytes << 20});
}

}  // namespace
}  // namespace fastlogit::gpu

// NOLINTNEXTLINE(bugprone-exception-escape): format strings are checked at compile time.
int main(int argc, char** argv) try {
  namespace gpu = fastlogit::gpu;
  benchmark::Initialize(&argc, argv);
  gpu::ceilings = gpu::measure_ceilings(0);
  benchmark::AddCustomContext("GPU", gpu::Gpu::get(0).name);
  benchmark::AddCustomContext("copy GB/s", std::format("{:.0f}", gpu::ceilings.copy / 1e9));
  benchmark::AddCustomContext("pinned upload GB/s",
                              std::format("{:.1f}", gpu::ceilings.upload / 1e9));
  gpu::register_binary_passes<float>();
  gpu::register_binary_passes<double>();
  gpu::register_softmax_passes();
  gpu::register_uploads();
  benchmark::RunSpecifiedBenchmarks();
  return 0;
} catch (const std::exception& error) {
  std::println(stderr, "gpu_pass_benchmark: {}", error.what());
  return 1;
}
