// Rows that are streamed give the fit that resident ones do.
#include <gmock/gmock.h>

#include "support/files.h"
#include "support/targets.h"

namespace fastlogit {
namespace {

class Streaming : public OnEachTarget {
 protected:
  void SetUp() override {
    OnEachTarget::SetUp();
    if (machine().device.kind == DeviceKind::reference)
      GTEST_SKIP() << "the reference is never streamed";
  }

  /// Through a mapped file, under a limit that is a fraction of it.
  void expect_same_fit(SyntheticOptions shape, TrainOptions options) {
    shape.precision = Precision::float64;
    const Dataset data = generate(shape);
    options.checks = {
        .verify = true, .expect = train(data, options).model, .expect_tolerance = 1e-5};
    save_data(data, scratch_.path("rows"));

    const MemoryLimit limit(data.x.elements() * 6);
    options.machine = machine();
    const TrainSummary summary = train(read_training_data(scratch_.path("rows")), options).summary;
    EXPECT_TRUE(summary.streamed);
    for (const CheckResult& check : summary.checks)
      EXPECT_THAT(check.differences, testing::IsEmpty());
  }

  Scratch scratch_;
};

TEST_P(Streaming, WithASample) {
  expect_same_fit({.rows = 12001, .features = 5, .offset = 9, .tails = 3}, {});
}

TEST_P(Streaming, SoftmaxWithWeightsAndFolds) {
  expect_same_fit({.rows = 1203, .features = 6, .classes = 3},
                  {.class_weights = {true}, .cross_validation = {2, {0.1}}});
}

TEST_P(Streaming, SparseRows) {
  expect_same_fit({.rows = 901, .features = 20, .nonzeros = 5}, {.statistics = true});
}

TEST_P(Streaming, StochasticSteps) {
  expect_same_fit({1500, 6}, {.solver = {.method = Solver::sgd, .epochs = 1, .batch_size = 7}});
}

TEST_P(Streaming, NamesABadValueByItsRowInTheWholeMatrix) {
  const Dataset data = generate({9000, 4});
  const_cast<float*>(static_cast<const float*>(data.x.data))[4 * 8765 + 2] = NAN;
  save_data(data, scratch_.path("rows"));
  const MemoryLimit limit(64 << 10);
  EXPECT_THAT(
      refusal([&] { train(read_training_data(scratch_.path("rows")), {.machine = machine()}); }),
      testing::HasSubstr("row 8766, column 3"));
}

FASTLOGIT_ON_EACH_TARGET(Streaming);

}  // namespace
}  // namespace fastlogit
