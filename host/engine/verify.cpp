#include "fastlogit/verify.h"

#include <algorithm>
#include <array>
#include <format>
#include <limits>

#include "engine/hardware.h"
#include "engine/tutorials.h"
#include "fastlogit/error.h"
#include "reference/check_problem.h"
#include "reference/comparison.h"
#include "table/model_check.h"

namespace fastlogit {
namespace {

/// The checks of one back end in one precision.
class Verifier {
 public:
  Verifier(const Target& target, Precision precision, std::vector<VerifyRow>& rows)
      : target_(target), precision_(precision), rows_(rows) {}

  void tutorial(const TutorialRun& run, const Dataset& data) {
    const TrainResult result =
        fit(data, run.loss, {.method = run.solver, .step = kTutorialStep, .steps = run.steps},
            target_.machine);
    add(run.name, distance(result, run.expected), precision_ == Precision::float32 ? 1e-4 : 1e-9);
  }

  void stochastic_median(const Dataset& data) {
    std::vector<double> losses;
    for (std::uint64_t seed = 0; seed < kTestSetSeeds; ++seed) {
      const SolverOptions solver{.method = Solver::sgd, .epochs = kTestSetEpochs, .seed = seed};
      losses.push_back(fit(data, Loss::logistic, solver, target_.machine).summary.objective);
    }
    std::ranges::sort(losses);
    add("testSet stochastic, median loss", losses[losses.size() / 2], kTestSetMedianBound);
  }

  /// Stochastic steps are float64 in either precision.
  void stochastic_against_reference(const Dataset& data) {
    const SolverOptions solver{.method = Solver::sgd, .epochs = 20, .seed = 1};
    const TrainResult expected = fit(data, Loss::logistic, solver, {{DeviceKind::reference}});
    add("stochastic against reference",
        distance(fit(data, Loss::logistic, solver, target_.machine),
                 flat_coefficients(expected.model.value())),
        1e-9);
  }

  void passes_against_reference() {
    double worst = 0;
    std::uint64_t seed = 0;
    for (const Index features : {1, 3, 16, 37, 300, 2100}) {
      for (const Loss loss : {Loss::logistic, Loss::squared}) {
        ++seed;
        const CheckProblem check(
            {.rows = 20 + 20000 / (features + 10),
             .features = features,
             .precision = precision_,
             .layout = std::array{Layout::column_major, Layout::row_major, Layout::sparse_rows,
                                  Layout::row_major, Layout::row_major}[seed % 5],
             .loss = loss,
             .weighted = seed % 4 == 1,
             .shifted = seed % 5 < 2,
             .classes = seed % 4 == 3 ? 4 : 1},
            seed);
        const auto backend = open_backend(check.problem(), target_.machine).backend;
        worst = std::max(worst, ReferencePass(check.problem(), check.request())
                                    .mismatch(backend->evaluate(check.request())));
      }
    }
    add("seeded passes, in rounding bounds", worst, 1);
  }

 private:
  [[nodiscard]] TrainResult fit(const Dataset& data, Loss loss, const SolverOptions& solver,
                                const MachineOptions& machine) const {
    return train(recast(data, precision_, loss),
                 {.loss = loss, .solver = solver, .machine = machine});
  }

  static double distance(const TrainResult& result, std::span<const double> expected) {
    if (!result.model) return std::numeric_limits<double>::infinity();
    return worst_ratio(flat_coefficients(*result.model), expected,
                       std::vector<double>(expected.size(), 1));
  }

  void add(const char* check, double found, double limit) {
    rows_.push_back({target_.name, precision_, check, found, limit});
  }

  const Target& target_;
  Precision precision_;
  std::vector<VerifyRow>& rows_;
};

}  // namespace

bool VerifyReport::passed() const {
  return std::ranges::all_of(rows, [](const VerifyRow& row) { return row.passed(); });
}

VerifyReport verify(const std::optional<Dataset>& test_set) {
  if (test_set && (test_set->x.rows != 100 || test_set->x.columns != 2 || !test_set->labels)) {
    throw InputError(std::format(
        "{}: the tutorial's testSet.txt has 100 labelled rows of 2 features, not {} of {}",
        test_set->source, test_set->x.rows, test_set->x.columns));
  }
  VerifyReport report{.devices = list_devices()};
  const Dataset melons = watermelons();
  for (const Target& target : targets_of(report.devices)) {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
      Verifier verifier(target, precision, report.rows);
      verifier.tutorial(kWatermelonDescent, melons);
      verifier.tutorial(kWatermelonLeastSquares, melons);
      if (test_set) verifier.tutorial(kTestSetAscent, *test_set);
      // The two CUDA paths share one kernel for stochastic steps.
      if (test_set && target.machine.cuda_path != CudaPath::cublas)
        verifier.stochastic_median(*test_set);
      if (target.machine.device.kind == DeviceKind::reference) continue;
      verifier.stochastic_against_reference(test_set ? *test_set : melons);
      verifier.passes_against_reference();
    }
  }
  return report;
}

}  // namespace fastlogit
