// Problems on which the estimated gap is tiny far from the optimum. Each has a well-conditioned
// equivalent, which gives the expected objective.
#include <gmock/gmock.h>

#include <cmath>
#include <format>

#include "core/random.h"
#include "core/row_loss.h"
#include "support/files.h"
#include "support/table.h"

namespace fastlogit {
namespace {

/// The label depends on the first two columns, and the others are noise.
Table make_table(Index row_count, Index feature_count, std::uint64_t seed) {
  Random random(seed, RandomUse::check_problem);
  Table table;
  for (Index i = 0; i < row_count; ++i) {
    std::vector<double> row(feature_count);
    for (double& value : row) value = random.uniform(-1.7, 1.7);
    const bool label = random.uniform() < sigmoid(0.5 * row[0] + 2 * row[1]);
    table.add(std::move(row), label);
  }
  return table;
}

/// Columns 0 and 1 become a start time and a duration, and then a start time and an end time.
std::pair<Table, Table> make_timestamp_tables(Index row_count, Index feature_count,
                                              std::uint64_t seed) {
  Table with_duration = make_table(row_count, feature_count, seed);
  for (std::vector<double>& row : with_duration.rows) {
    row[0] = std::round(1.7e9 + 1e7 * row[0]);
    row[1] = std::round(60 + 20 * row[1]);
  }
  Table with_end = with_duration;
  for (std::vector<double>& row : with_end.rows) row[1] += row[0];
  return {with_duration, with_end};
}

TEST(IllConditioned, ColumnsThatNearlyCancelReachTheOptimum) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const auto [with_duration, with_end] =
        make_timestamp_tables(seed % 2 == 0 ? 1000 : 3000, seed % 4 < 2 ? 100 : 250, seed);
    const double l1_ratio = 0.5 * static_cast<double>(seed % 3);
    const TrainOptions options{.penalty = Penalty{1, l1_ratio}};
    const TrainResult equivalent = train(with_duration.dataset(), options);
    const TrainSummary summary = train(with_end.dataset(), options).summary;
    EXPECT_EQ(summary.status, Status::converged) << summary.message;
    // The duration's weight w becomes the pair (-w, w), which pays its penalty twice.
    const double weight = weights_of(equivalent)[1];
    const double extra_penalty = (1 - l1_ratio) * weight * weight / 2 + l1_ratio * std::abs(weight);
    EXPECT_NEAR(summary.objective, equivalent.summary.objective + extra_penalty,
                1e-6 * summary.objective);
  }
}

TEST(IllConditioned, SparseColumnsThatNearlyCancelReachTheOptimum) {
  const auto fit = [](const Table& table) {
    std::string text = "level,start,time,label\n";
    for (std::size_t i = 0; i < table.rows.size(); ++i)
      text += std::format("g{},{:.0f},{:.0f},{}\n", i % 500, table.rows[i][0], table.rows[i][1],
                          table.labels[i]);
    Scratch scratch;
    const Dataset data = read_training_data(scratch.write("rows.csv", text), Loss::logistic,
                                            {.features = {"level", "start", "time"}});
    EXPECT_TRUE(data.x.is_sparse());
    return train(data).summary;
  };
  const auto [with_duration, with_end] = make_timestamp_tables(3000, 2, 0);
  const TrainSummary summary = fit(with_end);
  EXPECT_EQ(summary.status, Status::converged) << summary.message;
  EXPECT_NEAR(summary.objective, fit(with_duration).objective,
              0.01);  // The extra penalty is 0.005.
}

TEST(IllConditioned, AnOutlierOnTheCorrectSideChangesNothing) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Precision precision = seed % 2 == 0 ? Precision::float64 : Precision::float32;
    const TrainOptions options{.penalty = Penalty{1, 0.5 * static_cast<double>(seed % 3)}};
    Table table = make_table(seed % 4 < 2 ? 10000 : 1000, seed % 4 < 2 ? 10 : 100, seed);
    const TrainResult expected = train(table.dataset(precision), options);
    std::vector<double> outlier = table.rows[0];
    outlier[1] = 9999999999;
    table.add(outlier, 1);
    const TrainResult result = train(table.dataset(precision), options);
    // A damped L1 step may not get there, and must then say so.
    if (seed % 3 != 0 && result.summary.status == Status::not_converged) continue;
    EXPECT_EQ(result.summary.status, Status::converged) << result.summary.message;
    EXPECT_NEAR(weights_of(result)[1], weights_of(expected)[1], 1e-3);
  }
}

TEST(IllConditioned, AFitThatRunsOutOfPassesDoesNotClaimConvergence) {
  const auto [with_duration, with_end] = make_timestamp_tables(1000, 100, 0);
  const double optimum = train(with_duration.dataset()).summary.objective;
  for (Index max_passes = 5; max_passes < 40; ++max_passes) {
    const TrainSummary summary =
        train(with_end.dataset(), {.solver = {.max_passes = max_passes}}).summary;
    EXPECT_TRUE(summary.status == Status::not_converged || summary.objective < optimum + 0.01)
        << max_passes;
  }
}

}  // namespace
}  // namespace fastlogit
