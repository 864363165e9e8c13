// One loss-and-gradient pass over 1 GiB, beside a plain read of the same memory and beside the two
// OpenBLAS products Xw and Xᵀe. The pass and the reads take turns, so they meet the same machine.
#include <benchmark/benchmark.h>
#include <cblas.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>
#include <vector>

#include "core/buffer.h"
#include "core/random.h"
#include "core/stopwatch.h"
#include "core/threads.h"
#include "cpu/cpu_backend.h"
#include "cpu/plain_read.h"

namespace fastlogit {
namespace {

constexpr Index kMatrixBytes = Index{1} << 30;

/// Values for a matrix of any shape, followed by room for its labels.
template <class T>
const Buffer<T>& values() {
  static const Buffer<T> buffer = [] {
    Buffer<T> filled(2 * kMatrixBytes / sizeof(T));
    Random random(1, RandomUse::check_problem);
    for (Index i = 0; i < filled.size() / 2; ++i) filled[i] = static_cast<T>(random.uniform(-1, 1));
    for (Index i = filled.size() / 2; i < filled.size(); ++i) filled[i] = filled[i / 2] > 0;
    return filled;
  }();
  return buffer;
}

template <class T>
void two_products(const MatrixView& x, const T* weights, T* margins, T* gradient) {
  const auto order = x.layout == Layout::row_major ? CblasRowMajor : CblasColMajor;
  const auto gemv = [&](CBLAS_TRANSPOSE transpose, const T* in, T* out) {
    const auto call = [&](auto function) {
      function(order, transpose, static_cast<int>(x.rows), static_cast<int>(x.columns), 1,
               static_cast<const T*>(x.data), static_cast<int>(x.stride), in, 1, 0, out, 1);
    };
    if constexpr (sizeof(T) == 4) {
      call(cblas_sgemv);
    } else {
      call(cblas_dgemv);
    }
  };
  gemv(CblasNoTrans, weights, margins);
  gemv(CblasTrans, margins, gradient);
}

class Timings {
 public:
  template <class Work>
  double add(const Work& work) {
    const Stopwatch clock;
    work();
    return seconds_.emplace_back(clock.seconds());
  }
  double median() {
    std::sort(seconds_.begin(), seconds_.end());
    return seconds_[seconds_.size() / 2];
  }

 private:
  std::vector<double> seconds_;
};

template <class T, Layout kLayout>
void pass(benchmark::State& state) {
  const Index features = state.range(0);
  // Columns a power of two apart would share cache sets, as few real tables' do.
  const Index rows = kMatrixBytes / (features * sizeof(T)) / 1000 * 1000;
  const T* labels = values<T>().data() + kMatrixBytes / sizeof(T);
  const auto x = MatrixView::of(labels - rows * features, rows, features, kLayout);
  const auto memory = std::as_bytes(std::span(labels - rows * features, labels + rows));
  const int threads = default_threads();
  const auto backend = open_cpu_backend({x, labels}, threads);
  const std::vector<double> model(features + 1, 2 / std::sqrt(static_cast<double>(features)));
  const std::vector<T> weights(model.begin(), model.end());
  std::vector<T> margins(rows);
  std::vector<T> gradient(features);

  Timings ours;
  Timings one_stream;
  Timings four_streams;
  Timings blas;
  for ([[maybe_unused]] auto iteration : state) {
    one_stream.add([&] { benchmark::DoNotOptimize(plain_read(memory, threads, 1)); });
    state.SetIterationTime(
        ours.add([&] { benchmark::DoNotOptimize(backend->evaluate({Loss::logistic, model})); }));
    four_streams.add([&] { benchmark::DoNotOptimize(plain_read(memory, threads, 4)); });
  }
  // OpenBLAS and OpenMP both spin for a while after their work, and would slow each other down.
  const auto let_threads_sleep = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  };
  let_threads_sleep();
  for (int repeat = 0; repeat < 5; ++repeat) {
    blas.add([&] { two_products(x, weights.data(), margins.data(), gradient.data()); });
  }
  let_threads_sleep();

  const double read = std::min(one_stream.median(), four_streams.median());
  state.counters["GB/s"] = static_cast<double>(memory.size()) / ours.median() / 1e9;
  state.counters["%_of_read"] = 100 * read / ours.median();
  state.counters["x_OpenBLAS"] = blas.median() / ours.median();
}

void widths(benchmark::internal::Benchmark* benchmark) {
  for (const int features : {3, 8, 13, 16, 32, 50, 100, 256, 1001, 2048, 4096}) {
    benchmark->Arg(features);
  }
  benchmark->UseManualTime()->Iterations(15)->Unit(benchmark::kMillisecond);
}

BENCHMARK(pass<float, Layout::row_major>)->Name("float32/rows")->Apply(widths);
BENCHMARK(pass<double, Layout::row_major>)->Name("float64/rows")->Apply(widths);
BENCHMARK(pass<float, Layout::column_major>)->Name("float32/columns")->Apply(widths);
BENCHMARK(pass<double, Layout::column_major>)->Name("float64/columns")->Apply(widths);

}  // namespace
}  // namespace fastlogit

BENCHMARK_MAIN();
