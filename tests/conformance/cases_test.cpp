// Small problems with closed-form answers, on which other tools have gone wrong.
#include <gmock/gmock.h>

#include <cmath>

#include "support/files.h"
#include "support/table.h"
#include "support/targets.h"

namespace fastlogit {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;

const double kLn3 = std::log(3.0);

/// A quarter of the rows are positive at x = 0, and three quarters at x = 1.
template <class Features>
Table table_t(const Features& features_at, Index repeats = 1) {
  Table table;
  for (Index i = 0; i < 8 * repeats; ++i)
    table.add(features_at(i % 8 < 4 ? 0.0 : 1.0), "10001110"[i % 8] - '0');
  return table;
}

class Cases : public OnEachTarget {
 protected:
  static TrainResult fit(const Table& table, Precision precision,
                         TrainOptions options = {.penalty = Penalty::none()}) {
    options.machine = machine();
    return train(table.dataset(precision, options.loss), options);
  }

  static void expect_optimum(const TrainResult& result, const std::vector<double>& expected,
                             double tolerance = 0) {
    EXPECT_EQ(result.summary.status, Status::converged) << result.summary.message;
    if (tolerance == 0) tolerance = result.summary.precision == Precision::float32 ? 2e-6 : 1e-12;
    const std::vector<double> actual = weights_of(result);
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t j = 0; j < actual.size(); ++j) {
      EXPECT_NEAR(actual[j], expected[j], tolerance * std::abs(expected[j])) << j;
    }
  }
};

TEST_P(Cases, TableT) {
  for (const Precision precision : kPrecisions) {
    const TrainResult result = fit(table_t([](double x) { return std::vector{x}; }), precision);
    expect_optimum(result, {2 * kLn3, -kLn3});
    EXPECT_NEAR(result.summary.objective, 4.498681157, 1e-6);
  }
}

TEST_P(Cases, UnscaledColumns) {
  Table table;
  for (int i = 0; i < 16; ++i)
    table.add({i / 4 % 2 * 50000.0, i < 8 ? 0 : 0.001}, i % 4 < "1223"[i / 4] - '0');
  for (const Precision precision : kPrecisions) {
    expect_optimum(fit(table, precision), {kLn3 / 50000, 1000 * kLn3, -kLn3});
  }
}

TEST_P(Cases, LargeMeanSmallSpread) {
  const Table table = table_t([](double x) { return std::vector{1000 + x / 16}; });
  for (const Precision precision : kPrecisions) {
    const TrainResult result = fit(table, precision);
    expect_optimum(result, {32 * kLn3, -32001 * kLn3});
    const auto chances =
        predict(result.model.value(), table.dataset(precision), {.machine = machine()})
            .probabilities;
    EXPECT_NEAR(chances[1], 0.25, 1e-6);
    EXPECT_NEAR(chances[15], 0.75, 1e-6);
  }
}

TEST_P(Cases, ConstantColumn) {
  const auto with_constant = [](double x) { return std::vector{x, 0.1}; };
  const TrainResult small = fit(table_t(with_constant), Precision::float64);
  expect_optimum(small, {2 * kLn3, 0, -kLn3});
  EXPECT_THAT(small.summary.constant, ElementsAre("column2"));
  // A relative gap of 1e-10 leaves weights good to about its square root.
  const TrainResult large = fit(table_t(with_constant, 150000), Precision::float32);
  expect_optimum(large, {2 * kLn3, 0, -kLn3}, 5e-5);
  EXPECT_THAT(large.summary.constant, ElementsAre("column2"));
}

TEST_P(Cases, ConstantColumnWithoutAnIntercept) {
  Table table;
  for (const int label : {1, 1, 1, 0}) table.add({1}, label);
  const TrainResult result =
      fit(table, Precision::float64, {.penalty = Penalty::none(), .fit_intercept = false});
  expect_optimum(result, {kLn3, 0});
  EXPECT_THAT(result.summary.constant, IsEmpty());
}

TEST_P(Cases, TinyColumnGetsNegligibleWeightUnderAPenalty) {
  for (const auto& [precision, magnitude] :
       {std::pair(Precision::float32, 2e-32), std::pair(Precision::float32, 1e-43),
        std::pair(Precision::float64, 1e-200)}) {
    const Table plain = table_t([](double x) { return std::vector{x}; }, 3);
    Table table = plain;
    for (std::size_t i = 0; i < table.rows.size(); ++i)
      table.rows[i].push_back(magnitude * (table.labels[i] + static_cast<double>(i % 3)));
    for (const double l1_ratio : {0.0, 0.5, 1.0}) {
      SCOPED_TRACE(testing::Message() << magnitude << ", l1_ratio " << l1_ratio);
      const TrainOptions options{.penalty = Penalty{10, l1_ratio}};
      const std::vector<double> expected = weights_of(fit(plain, precision, options));
      const TrainResult result = fit(table, precision, options);
      EXPECT_EQ(result.summary.status, Status::converged) << result.summary.message;
      EXPECT_THAT(weights_of(result),
                  ElementsAre(DoubleNear(expected[0], 1e-5), DoubleNear(0, 1e-25),
                              DoubleNear(expected[1], 1e-5)));
    }
    EXPECT_THAT(refusal([&] { fit(table, precision); }), testing::HasSubstr("or add a penalty"));
  }
}

TEST_P(Cases, CompleteSeparation) {
  Table table;
  for (int x = 1; x <= 6; ++x) table.add({static_cast<double>(x)}, x > 3);
  for (const Precision precision : kPrecisions) {
    const TrainResult bare = fit(table, precision);
    EXPECT_EQ(bare.summary.status, Status::separable);
    EXPECT_THAT(bare.summary.message, testing::HasSubstr("add a penalty"));
    EXPECT_THAT(predict(bare.model.value(), table.dataset(precision)).classes,
                ElementsAre(0, 0, 0, 1, 1, 1));
    const TrainResult penalised = fit(table, precision, {});
    EXPECT_EQ(penalised.summary.status, Status::converged);
    EXPECT_NEAR(-weights_of(penalised)[1] / weights_of(penalised)[0], 3.5, 1e-6);
  }
}

TEST_P(Cases, PartialSeparation) {
  for (const Index repeats : {1, 2000}) {
    Table table = table_t([](double x) { return std::vector{x, 0.0}; }, repeats);
    for (int i = 0; i < 3; ++i) table.add({0, 1}, 1);
    for (const Precision precision : kPrecisions) {
      const TrainResult result = fit(table, precision);
      EXPECT_EQ(result.summary.status, Status::separable) << repeats;
      EXPECT_THAT(result.summary.separating, ElementsAre("column2"));
      EXPECT_THAT(weights_of(result),
                  ElementsAre(DoubleNear(2 * kLn3, 1e-4), testing::Gt(5), DoubleNear(-kLn3, 1e-4)));
    }
  }
}

TEST_P(Cases, RedundantColumn) {
  const Table copied = table_t([](double x) { return std::vector{x, x}; });
  const Table complement = table_t([](double x) { return std::vector{x, 1 - x}; });
  for (const Precision precision : kPrecisions) {
    for (const Table& table : {copied, complement}) {
      const TrainResult result = fit(table, precision);
      expect_optimum(result, {2 * kLn3, 0, -kLn3});
      EXPECT_THAT(result.summary.redundant, ElementsAre("column2"));
    }
    const TrainResult shared = fit(copied, precision, {});
    EXPECT_THAT(shared.summary.redundant, IsEmpty());
    EXPECT_GT(weights_of(shared)[0], 0.1);
    EXPECT_NEAR(weights_of(shared)[0], weights_of(shared)[1], 1e-6);
  }
}

TEST_P(Cases, PerfectLeastSquaresFit) {
  Table table;
  for (int i = 0; i < 30; ++i)
    table.add({i * 0.1, std::sin(i)}, 3 * (i * 0.1) - 2 * std::sin(i) + 7);
  for (const Precision precision : kPrecisions) {
    expect_optimum(fit(table, precision, {.loss = Loss::squared}), {3, -2, 7});
  }
}

TEST_P(Cases, ASampledFitAgreesWithNewtonsMethod) {
  const Dataset data = generate({.rows = 12000,
                                 .features = 10,
                                 .correlation = 0.8,
                                 .scale_max = 100,
                                 .offset = 9,
                                 .levels = 3});
  const TrainResult result = train(data, {.machine = machine(), .checks = {.verify = true}});
  EXPECT_EQ(result.summary.status, Status::converged);
  EXPECT_EQ(result.summary.curvature, "sampled Hessian");
  EXPECT_TRUE(result.summary.checks_passed());
  EXPECT_LT(gap_by_newton(data, {Loss::logistic, 1}, weights_of(result)), 1e-9);
}

FASTLOGIT_ON_EACH_TARGET(Cases);

}  // namespace
}  // namespace fastlogit
