// The tutorials' solvers.
#include <gmock/gmock.h>

#include <cmath>

#include "engine/tutorials.h"
#include "reference/check_problem.h"
#include "support/files.h"
#include "support/table.h"

namespace fastlogit {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

TrainOptions descent(Index steps, std::optional<double> step = {}) {
  return {.solver = {.method = Solver::gradient_descent, .step = step, .steps = steps}};
}

TEST(FixedSteps, AscentAndDescentAreTheSameIterates) {
  TrainOptions ascent = descent(50, 0.01);
  ascent.solver.method = Solver::gradient_ascent;
  EXPECT_EQ(train(watermelons(), ascent).model, train(watermelons(), descent(50, 0.01)).model);
}

TEST(FixedSteps, TheDefaultStepReachesTheOptimum) {
  EXPECT_THAT(
      weights_of(train(watermelons(), descent(50000))),
      Pointwise(DoubleNear(1e-8), {3.1892512086990434, 12.557832383905529, -4.45038564022083}));
}

TEST(FixedSteps, ThePenaltyLeavesTheInterceptAlone) {
  // Ridge on x = ±1 has slope Σxy / (Σx² + 1/C), and the labels' mean as its intercept.
  const std::vector<double> x = {-1, 1};
  const std::vector<double> y = {4, 10};
  const auto data = Dataset::borrow(MatrixView::of(x.data(), 2, 1), MatrixView::of(y.data(), 2, 1),
                                    Loss::squared);
  TrainOptions options = descent(200);
  options.loss = Loss::squared;
  options.penalty = Penalty{0.25};
  const TrainResult result = train(data, options);
  EXPECT_THAT(weights_of(result), Pointwise(DoubleNear(1e-12), {1.0, 7.0}));
  EXPECT_NEAR(result.summary.objective, 6, 1e-12);
  options.fit_intercept = false;
  EXPECT_THAT(weights_of(train(data, options)), Pointwise(DoubleNear(1e-12), {1.0, 0.0}));
}

TEST(DefaultSteps, AreStableAtAnyScaleShapeAndLoss) {
  for (std::uint64_t seed = 0; seed < 48; ++seed) {
    SCOPED_TRACE(seed);
    const Loss loss = seed % 2 == 0 ? Loss::logistic : Loss::squared;
    const Index rows = 40;
    const CheckProblem check(
        {.rows = rows,
         .features = std::array<Index, 3>{1, 6, 300}[seed % 3],
         .precision = seed / 2 % 2 == 0 ? Precision::float32 : Precision::float64,
         .loss = loss,
         .shifted = seed / 4 % 2 == 0},
        seed);
    const MatrixView& x = check.problem().x;
    const auto data = Dataset::borrow(
        x, {check.problem().labels, x.precision, rows, 1, Layout::row_major, 1}, loss);
    TrainOptions options = descent(60);
    options.loss = loss;
    options.penalty = seed >= 24 ? Penalty{1e-4} : Penalty::none();
    std::vector<double> values;
    const TrainResult result =
        train(data, options, [&](const Progress& at) { values.push_back(at.objective.value()); });
    EXPECT_EQ(result.summary.status, Status::steps_done);
    for (std::size_t i = 1; i < values.size(); ++i) {
      EXPECT_LE(values[i], values[i - 1] * (1 + 1e-3) + 1e-9 * values[0]);
    }
    options.solver = {.method = Solver::sgd, .epochs = 60};
    EXPECT_EQ(train(data, options).summary.status, Status::steps_done);
  }
}

TEST(Divergence, GivesNoModel) {
  TrainOptions squared = descent(10000, 0.1);
  squared.loss = Loss::squared;
  const Dataset numbers = recast(watermelons(), Precision::float64, Loss::squared);
  const TrainResult result = train(numbers, squared);
  EXPECT_EQ(result.summary.status, Status::diverged);
  EXPECT_FALSE(result.model);
  EXPECT_LT(result.summary.iterations, 10);
  EXPECT_EQ(train(watermelons(), descent(100, 50)).summary.status, Status::diverged);
  squared.solver = {.method = Solver::sgd, .step = 5};
  EXPECT_EQ(train(numbers, squared).summary.status, Status::diverged);
}

TEST(Divergence, IsNotClaimedAtTheOptimum) {
  TrainOptions options = descent(50000);
  options.start = train(watermelons(), options).model.value();
  options.solver.steps = 100;
  EXPECT_EQ(train(watermelons(), options).summary.status, Status::steps_done);
}

TEST(Stochastic, TheSeedFixesTheResult) {
  TrainOptions options{.solver = {.method = Solver::sgd, .batch_size = 4, .seed = 5}};
  const auto first = train(watermelons(), options).model;
  EXPECT_EQ(train(watermelons(), options).model, first);
  options.solver.seed = 6;
  EXPECT_NE(train(watermelons(), options).model, first);
}

TEST(Stochastic, OneBatchOfAllRowsIsAFixedStepOnTheMean) {
  TrainOptions batch{
      .penalty = Penalty{2},
      .solver = {.method = Solver::sgd, .step = 0.17, .epochs = 30, .batch_size = 99}};
  TrainOptions fixed = descent(30, 0.01);
  fixed.penalty = batch.penalty;
  EXPECT_THAT(weights_of(train(watermelons(), batch)),
              Pointwise(DoubleNear(1e-12), weights_of(train(watermelons(), fixed))));
}

}  // namespace
}  // namespace fastlogit
