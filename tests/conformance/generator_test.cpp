// Data made on the device.
#include <gmock/gmock.h>

#include "engine/module_loader.h"
#include "reference/comparison.h"
#include "reference/reference_backend.h"
#include "support/targets.h"
#include "table/model_check.h"
#include "table/synthetic_plan.h"

namespace fastlogit {
namespace {

class Generator : public OnEachTarget {
 protected:
  static std::unique_ptr<Backend> on_device(const SyntheticOptions& options, Shard shard) {
    const SyntheticPlan plan(options, shard);
    return cuda_module().generate({plan.recipe(), options.precision, plan.first_row(), plan.rows()},
                                  {0, machine().cuda_path});
  }

  static void expect_same_as_on_the_host(const SyntheticOptions& options, Shard shard) {
    const Dataset data = generate(options, shard);
    const auto reference = open_reference_backend({data.x, data.labels});
    const auto backend = on_device(options, shard);
    const std::vector<double> model = flat_coefficients(true_model(options));
    std::vector<double> actual(data.x.rows * backend->models_in(model));
    std::vector<double> expected(actual.size());
    backend->margins(model, actual);
    reference->margins(model, expected);
    // Values come from float32 logarithms, whose last bits are the device's own.
    EXPECT_THAT(actual, testing::Pointwise(testing::DoubleNear(1e-3), expected));
    EXPECT_EQ(backend->labels(), reference->labels());
  }
};

TEST_P(Generator, MakesTheHostsRows) {
  expect_same_as_on_the_host({.rows = 500, .features = 7}, {});
  expect_same_as_on_the_host({.rows = 300, .features = 6, .offset = 1, .classes = 4}, {});
  expect_same_as_on_the_host({.rows = 900,
                              .features = 13,
                              .seed = 4,
                              .precision = Precision::float64,
                              .correlation = 0.6,
                              .scale_max = 50,
                              .offset = 2,
                              .positive_share = 0.3,
                              .levels = 5,
                              .tails = 4,
                              .sorted = true},
                             {2, 3});
}

class Large : public Generator {};

TEST_P(Large, MoreThan2To31Elements) {
  if (list_devices().back().emulated) GTEST_SKIP() << "this takes 9 GB on a real GPU";
  const SyntheticOptions options{.rows = (Index{1} << 25) + 100003, .features = 64};
  const std::vector<double> model = flat_coefficients(true_model(options));
  const PassSums whole = on_device(options, {})->evaluate({Loss::logistic, model});
  std::vector<double> parts(whole.values.size());
  for (Index shard = 0; shard < 4; ++shard) {
    const PassSums part = on_device(options, {shard, 4})->evaluate({Loss::logistic, model});
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i] += part.values[i];
  }
  // The rows past 2^31 elements alone add about 40,000 to the loss and 100 to a gradient.
  EXPECT_LE(
      worst_ratio(whole.values, parts, std::vector<double>(parts.size(), 1e-7 * whole.loss())), 1);
  expect_same_as_on_the_host(options, {32767, 32768});
}

INSTANTIATE_TEST_SUITE_P(, Generator, testing::ValuesIn(cuda_targets()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, Large, testing::ValuesIn(cuda_targets()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace fastlogit
