// The default solver on seeded problems, and on data with published results.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "core/random.h"
#include "engine/tutorials.h"
#include "support/files.h"
#include "support/table.h"

namespace fastlogit {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pointwise;

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const TrainOptions kBare{.penalty = Penalty::none()};

/// FASTLOGIT_TEST_SEEDS widens the seeded tests by that factor.
std::uint64_t seeds(std::uint64_t usual) {
  const char* factor = std::getenv("FASTLOGIT_TEST_SEEDS");
  return usual * (factor == nullptr ? 1 : std::stoul(factor));
}

template <class T>
T pick(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random.below(std::ssize(choices))];
}

SyntheticOptions random_problem(Random& random, std::uint64_t seed) {
  const auto features = pick<Index>(random, {1, 2, 5, 12, 33, 150});
  const Index rows = pick<Index>(random, {60, 400, 3000, 30000});
  const double smallest = pick(random, {1.0, 1e-4, 100.0});
  return {.rows = std::min(rows, 300000 / features),
          .features = features,
          .seed = seed,
          .precision = pick(random, {Precision::float32, Precision::float64}),
          .signal = pick(random, {0.0, 2.0, 2.0, 8.0}),
          .correlation = pick(random, {0.0, 0.5, 0.9, 0.999}),
          .scale_min = smallest,
          .scale_max = smallest * pick(random, {1.0, 1e6}),
          .offset = pick(random, {0.0, 3.0, 1000.0}),
          .positive_share = pick(random, {0.5, 0.1, 0.002, 0.97}),
          .levels = pick<Index>(random, {0, 0, features / 2}),
          .tails = pick<std::optional<int>>(random, {std::nullopt, std::nullopt, 3}),
          .sorted = true};  // Which also makes sure of both classes.
}

TEST(Automatic, AgreesWithNewtonsMethod) {
  for (std::uint64_t seed = 0; seed < seeds(150); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed, RandomUse::check_problem);
    const SyntheticOptions problem = random_problem(random, seed);
    const TrainOptions options{
        .loss = pick(random, {Loss::logistic, Loss::logistic, Loss::squared}),
        .penalty = pick(random, {Penalty{1}, Penalty{1e-3}, Penalty{1e4}, Penalty::none()}),
        .fit_intercept = problem.offset > 3 || random.below(4) > 0};
    const Dataset data = recast(generate(problem), problem.precision, options.loss);
    const TrainResult result = train(data, options);
    const TrainSummary& summary = result.summary;
    const Objective objective{options.loss, 1 / options.penalty->c, options.fit_intercept};
    if (summary.status == Status::separable) {
      EXPECT_TRUE(objective.l2 == 0 && objective.loss == Loss::logistic);
      continue;
    }
    EXPECT_EQ(summary.status, Status::converged) << summary.message;
    // Where least squares can fit every row, the objective is mostly rounding.
    if (options.loss == Loss::squared && problem.rows <= problem.features + 1) {
      if (summary.objective < 1e-4) continue;
    }
    EXPECT_LT(gap_by_newton(data, objective, weights_of(result)), 1e-8)
        << summary.curvature << ", " << problem.rows << " x " << problem.features;
  }
}

TEST(Automatic, UnitsOffsetsAndOrderLeaveProbabilitiesAlone) {
  for (std::uint64_t seed = 0; seed < seeds(12); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed, RandomUse::check_problem);
    const Table table(generate({.rows = pick<Index>(random, {500, 40000}),
                                .features = 6,
                                .seed = seed,
                                .correlation = 0.7}));
    std::vector<Index> rows(table.rows.size());
    std::vector<Index> columns(6);
    random.permutation(rows);
    random.permutation(columns);
    std::vector<std::pair<double, double>> changes(6);
    for (auto& [unit, offset] : changes) {
      unit = std::pow(10, random.uniform(-12, 12));
      offset = random.uniform(-1e4, 1e4);
    }
    Table changed;
    for (const Index i : rows) {
      std::vector<double> row(6);
      for (int j = 0; j < 6; ++j)
        row[j] = changes[j].first * (table.rows[i][columns[j]] + changes[j].second);
      changed.add(row, table.labels[i]);
    }
    const auto chances = [](const Table& of) {
      return predict(*train(of.dataset(), kBare).model, of.dataset()).probabilities;
    };
    const std::vector<double> before = chances(table);
    const std::vector<double> after = chances(changed);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      ASSERT_NEAR(after[2 * i], before[2 * rows[i]], rows.size() == 500 ? 1e-10 : 1e-4);
    }
  }
}

TEST(Automatic, FindsPlantedSeparationAndNoOther) {
  for (std::uint64_t seed = 0; seed < seeds(40); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed, RandomUse::check_problem);
    const Precision precision = pick(random, {Precision::float32, Precision::float64});
    Table table(generate({.rows = pick<Index>(random, {300, 3000, 50000}),
                          .features = pick<Index>(random, {2, 9}),
                          .seed = seed}));
    // A new column differs from the first only on a few rows, all positive.
    const double share = pick(random, {0.0, 1.0});
    Index marked = 0;
    const Index wanted = pick<Index>(random, {1, 5, 60});
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      std::vector<double>& row = table.rows[i];
      row[0] = std::round(8 * row[0]) / 8;
      row.push_back(share * row[0] + (table.labels[i] == 1 && marked++ < wanted ? 1 + i % 3 : 0));
    }
    const TrainSummary planted = train(table.dataset(precision), kBare).summary;
    EXPECT_EQ(planted.status, Status::separable);
    EXPECT_THAT(planted.separating, testing::SizeIs(share == 0 ? 1 : 2));

    // One negative row among them gives a finite optimum.
    table.rows[std::find(table.labels.begin(), table.labels.end(), 0) - table.labels.begin()]
        .back() += 1;
    EXPECT_EQ(train(table.dataset(precision), kBare).summary.status, Status::converged);
  }
}

TEST(Automatic, NearSeparationAndFarOutliersHaveOptima) {
  Table close;
  for (int x = 1; x <= 6; ++x) close.add({static_cast<double>(x)}, x > 3);
  close.add({4.0001}, 0);
  Table outlier(watermelons());
  outlier.add({0.5, 1e6}, 1);
  for (const Table& table : {close, outlier}) {
    const TrainResult result = train(table.dataset(), kBare);
    EXPECT_EQ(result.summary.status, Status::converged);
    EXPECT_LT(gap_by_newton(table.dataset(), {}, weights_of(result)), 1e-9);
  }
}

TEST(Automatic, AColumnThatDiffersInOneRowIsNotRedundant) {
  Table table(generate({.rows = 60000, .features = 2}));
  for (auto& row : table.rows) row.insert(row.end(), {row[0], row[0] - 2 * row[1]});
  table.rows[31234][2] += 0.01;
  EXPECT_THAT(train(table.dataset(Precision::float64, Loss::squared), {.loss = Loss::squared})
                  .summary.redundant,
              ElementsAre("column4"));
}

TEST(Automatic, SaysWhenItRanOutOfPasses) {
  const TrainResult result = train(generate({.rows = 2000, .features = 400, .correlation = 0.9}),
                                   {.solver = {.max_passes = 5}});
  EXPECT_EQ(result.summary.status, Status::not_converged);
  EXPECT_LE(result.summary.passes, 5);
  EXPECT_THAT(result.summary.message, testing::HasSubstr("--max-passes"));
  EXPECT_GT(result.summary.gap, 1e-6);
}

TEST(Automatic, TallDataTakesFewPassesAndTheSameBitsOnAnyThreads) {
  for (const SyntheticOptions& hard :
       std::vector<SyntheticOptions>{{.correlation = 0.9},
                                     {.scale_min = 0.1, .scale_max = 1000, .offset = 3},
                                     {.positive_share = 0.001},
                                     {.levels = 15},
                                     {.tails = 3},
                                     {.sorted = true}}) {
    SyntheticOptions problem = hard;
    problem.rows = 300000;
    problem.features = 20;
    const Dataset data = generate(problem);
    TrainOptions options{.solver = {.tolerance = 1e-6}, .machine = {.threads = 1}};
    const TrainResult result = train(data, options);
    EXPECT_LE(result.summary.passes, 10);
    options.machine.threads = 3;
    EXPECT_EQ(train(data, options).model, result.model);
  }
}

TEST(Automatic, AStartAtTheOptimumIsKeptAndAWildOneIsNoHarm) {
  const Dataset data = generate({.rows = 50000, .features = 8, .scale_max = 1e4});
  const TrainResult first = train(data);

  EXPECT_EQ(
      train(data, {.start = first.model.value(), .solver = {.tolerance = 1e-9}}).summary.iterations,
      0);
  EXPECT_NEAR(train(data, {.start = Start::ones}).summary.objective / first.summary.objective, 1,
              1e-7);
}

TEST(Published, Watermelon) {
  EXPECT_THAT(
      weights_of(train(watermelons(), kBare)),
      Pointwise(DoubleNear(1e-11), {3.1892512086990434, 12.557832383905529, -4.45038564022083}));
  EXPECT_THAT(
      weights_of(
          train(recast(watermelons(), Precision::float64, Loss::squared), {.loss = Loss::squared})),
      Pointwise(DoubleNear(1e-13), {0.441090399273123, 2.184067831299649, -0.228022021681092}));
}

TEST(Published, TestSet) {
  FASTLOGIT_PUBLIC_DATA(path, "book/testSet.txt");
  EXPECT_THAT(weights_of(train(read_training_data(path), kBare)),
              ElementsAre(DoubleNear(1.253582958, 5e-10), DoubleNear(-2.002672689, 5e-10),
                          DoubleNear(14.75214744, 5e-9)));
}

TEST(Published, Admissions) {
  FASTLOGIT_PUBLIC_DATA(path, "tables/admissions.csv");
  Table table(read_training_data(path, Loss::logistic,
                                 {.label = "admit", .features = {"gre", "gpa", "rank"}}));
  for (auto& row : table.rows)
    row = {row[0], row[1], 1.0 * (row[2] == 2), 1.0 * (row[2] == 3), 1.0 * (row[2] == 4)};
  EXPECT_THAT(weights_of(train(table.dataset(), kBare)),
              Pointwise(DoubleNear(5e-7),
                        {0.002264, 0.804038, -0.675443, -1.340204, -1.551464, -3.989979}));
}

TEST(Published, Longley) {
  FASTLOGIT_PUBLIC_DATA(path, "tables/longley.csv");
  const TrainResult result =
      train(read_training_data(path, Loss::squared, {.label = "TOTEMP", .ignore = {"Obs"}}),
            {.loss = Loss::squared});
  const std::vector<double> certified = {15.0618722713733,  -0.0358191792925910, -2.02022980381683,
                                         -1.03322686717359, -0.0511041056535807, 1829.15146461355,
                                         -3482258.63459582};
  for (std::size_t j = 0; j < certified.size(); ++j)
    EXPECT_NEAR(weights_of(result)[j] / certified[j], 1, 1e-10);
  EXPECT_THAT(result.summary.redundant, IsEmpty());
}

}  // namespace
}  // namespace fastlogit
