// Times a fit with standard errors, and the metrics of a model's scores, on a matrix in memory.
//   insight_timer X.npy Y.npy
#include <algorithm>
#include <array>
#include <print>

#include "core/matrix_builder.h"
#include "core/stopwatch.h"
#include "fastlogit/fastlogit.h"

namespace {

template <class Work>
double median_seconds(const Work& work) {
  std::array<double, 5> seconds{};
  for (double& each : seconds) {
    const fastlogit::Stopwatch clock;
    work();
    each = clock.seconds();
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds[2];
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): format strings are checked at compile time.
int main(int argc, char** argv) try {
  using namespace fastlogit;  // NOLINT(google-build-using-namespace)
  if (argc != 3) throw InputError("usage: insight_timer X.npy Y.npy");
  Dataset data = read_training_data(argv[1], Loss::logistic, {.label_file = argv[2]});
  MatrixBuilder copy(data.x.precision);
  copy.append(data.x);
  data.x = copy.view();
  Model model;
  const double stats =
      median_seconds([&] { model = train(data, {.statistics = true}).model.value(); });
  const std::vector<double> margins = Predictor(model).margins(data);
  const double metrics = median_seconds([&] {
    Evaluator evaluator(model);
    evaluator.add(data, margins);
    static_cast<void>(evaluator.measure());
  });
  std::println(R"({{"stats": {:.6f}, "metrics": {:.6f}}})", stats, metrics);
  return 0;
} catch (const std::exception& error) {
  std::println(stderr, "insight_timer: {}", error.what());
  return 1;
}
