#include "engine/bench_timing.h"

#include <algorithm>

#include "core/arithmetic.h"
#include "core/buffer.h"
#include "core/threads.h"
#include "cpu/plain_read.h"
#include "fastlogit/error.h"
#include "solver/solvers.h"

namespace fastlogit {
namespace {

/// The median of at least `fewest` runs, and of more while they take little time.
template <class Work>
double median_seconds(std::size_t fewest, const Work& work) {
  constexpr double kEnoughSeconds = 0.1;
  std::vector<double> seconds;
  for (const Stopwatch all; seconds.size() < fewest || all.seconds() < kEnoughSeconds;) {
    const Stopwatch clock;
    work();
    seconds.push_back(clock.seconds());
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

}  // namespace

double measure_read_ceiling(int threads, Index most_bytes) {
  const Buffer<std::byte> memory(std::min(Index{1} << 30, most_bytes));
  // Memory that was never written is all one page of zeros.
  parallel_for_rows(memory.size(), 2 << 20, threads, [&](Index first, Index count) {
    std::fill_n(&memory[first], count, std::byte{1});
  });
  double best = 0;
  for (const int streams : {1, 4}) {
    const double seconds = median_seconds(5, [&] { plain_read(memory.span(), threads, streams); });
    best = std::max(best, static_cast<double>(memory.size()) / seconds);
  }
  return best;
}

BenchTimes time_backend(Backend& backend, const PassRequest& pass, Index steps, double ceiling) {
  BenchTimes times;
  times.pass = median_seconds(5, [&] { backend.evaluate(pass); });
  const Index bytes = (backend.elements() + backend.rows()) * bytes_of(backend.precision()) +
                      (backend.is_sparse() ? 4 * backend.elements() + 8 * backend.rows() : 0);
  times.bytes_per_second = static_cast<double>(bytes) / times.pass;
  times.ceiling_share = times.bytes_per_second / ceiling;

  // As `train` does, each fit starts by summarising the columns.
  const auto fit = [&](const SolverOptions& options, const std::vector<double>& start) {
    return solve(
        {backend, backend.summarise_columns(), {.l2 = 1, .classes = pass.classes}, options, start});
  };
  const auto rows = static_cast<double>(backend.rows());
  double trace = rows;
  for (const ColumnSummary& column : backend.summarise_columns())
    trace += rows * column.mean_square();
  const SolverOptions fixed{.method = Solver::gradient_descent,
                            .step = 1 / (trace * largest_curvature(pass.loss, pass.classes) + 1),
                            .steps = steps};
  times.fixed_steps =
      median_seconds(1, [&] { fit(fixed, std::vector<double>(pass.coefficients.size())); });
  times.solver = median_seconds(3, [&] {
    const Fit found = fit({}, {});
    if (found.status != Status::converged)
      throw MachineError("the default solver failed: " + found.message);
    times.solver_passes = found.passes + 1;
  });
  return times;
}

}  // namespace fastlogit
