#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/device_choice.h"
#include "reference/reference_backend.h"
#include "report/report.h"
#include "support/files.h"
#include "support/table.h"
#include "table/model_check.h"

namespace fastlogit {
namespace {

using testing::HasSubstr;

const SyntheticOptions kEverything{.rows = 30001,
                                   .features = 9,
                                   .seed = 3,
                                   .correlation = 0.5,
                                   .scale_min = 0.1,
                                   .scale_max = 10,
                                   .offset = 2,
                                   .positive_share = 0.2,
                                   .levels = 4,
                                   .tails = 5,
                                   .sorted = true};

TEST(Synthetic, ThreadsShardsAndFormatsChangeNoRow) {
  const Table whole(generate(kEverything, {}, 1));
  Table joined;
  for (Index shard = 0; shard < 7; ++shard) {
    const Table part(generate(kEverything, {shard, 7}, 3));
    for (std::size_t i = 0; i < part.rows.size(); ++i) joined.add(part.rows[i], part.labels[i]);
  }
  EXPECT_EQ(joined.rows, whole.rows);
  EXPECT_EQ(joined.labels, whole.labels);
  EXPECT_TRUE(std::is_sorted(whole.labels.begin(), whole.labels.end()));

  const Scratch scratch;
  for (const char* name : {"x.npy", "x.csv"}) {
    for (const auto& labels :
         {std::optional<std::string>(), std::optional(scratch.path("y.npy"))}) {
      generate_file(kEverything, scratch.path(name), labels);
      const Table read(read_training_data(scratch.path(name), Loss::logistic,
                                          {.label_file = labels},
                                          {.precision = Precision::float32}));
      EXPECT_EQ(read.rows, whole.rows);
      EXPECT_EQ(read.labels, whole.labels);
    }
  }
}

TEST(Synthetic, ColumnsAndClassesAreAsAsked) {
  const Dataset data = generate({.rows = 200000,
                                 .features = 7,
                                 .correlation = 0.8,
                                 .scale_min = 0.1,
                                 .scale_max = 10,
                                 .positive_share = 0.01,
                                 .levels = 4});
  const auto reference = open_reference_backend({data.x, data.labels});
  const auto columns = reference->summarise_columns();
  for (int j = 0; j < 3; ++j)
    EXPECT_NEAR(std::sqrt(columns[j].variance) / std::pow(10, j - 1), 1, 0.01);
  for (int level = 1; level <= 4; ++level)
    EXPECT_NEAR(columns[2 + level].mean, 1.25 / (level * (level + 1)), 0.005);
  EXPECT_NEAR(reference->summarise_labels(1).mean, 0.01, 0.001);
  double product = 0;
  for (Index i = 0; i < data.x.rows; ++i)
    product += data.x.at(i, 1) * data.x.at(i, 2) / 10 / 200000;
  EXPECT_NEAR(product, 0.8, 0.02);
  const Dataset heavy = generate({.rows = 100000, .features = 1, .tails = 3});
  EXPECT_GT(open_reference_backend({heavy.x})->summarise_columns()[0].largest_magnitude(), 12);
}

TEST(Synthetic, AFitRecoversTheTrueWeights) {
  SyntheticOptions options = kEverything;
  options.rows = 400000;
  const Dataset data = generate(options);
  const std::vector<double> fitted = predict(train(data).model.value(), data).values;
  const std::vector<double> truth = predict(true_model(options), data).values;
  double squares = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) squares += std::pow(fitted[i] - truth[i], 2);
  EXPECT_LT(std::sqrt(squares / 400000), 0.05);
}

TEST(DeviceChoice, OnlyLongJobsGoToTheGpu) {
  const auto gpu_wins = [](double bytes, double passes, int threads) {
    const TimeEstimate estimate({passes}, bytes, threads);
    return estimate.gpu < estimate.cpu;
  };
  EXPECT_FALSE(gpu_wins(1e8, 12, 2));
  EXPECT_FALSE(gpu_wins(1e3, 1e6, 2));
  EXPECT_FALSE(gpu_wins(1e11, 1, 16));
  EXPECT_TRUE(gpu_wins(1e9, 1000, 16));
  EXPECT_TRUE(gpu_wins(2e10, 12, 4));
}

TEST(BenchReport, NamesTheSizeFromWhichTheGpuKeepsWinning) {
  BenchReport report;
  for (const auto& [rows, speedup] :
       std::vector<std::pair<Index, double>>{{100, 1.2}, {1000, 0.8}, {10000, 3}, {100000, 9}}) {
    report.results.push_back(
        {.backend = "<gpu>",
         .rows = rows,
         .features = 8,
         .times = BenchTimes{
             .solver = 1, .upload = 9, .speedup = speedup, .speedup_with_upload = speedup / 10}});
  }
  report.crossovers = find_crossovers(report.results);
  EXPECT_THAT(
      bench_text(report),
      HasSubstr("At 8 features the GPU wins from 10000 rows, and with the upload at no size"));
  EXPECT_THAT(bench_svg(report), HasSubstr("&lt;gpu&gt;, with upload"));
}

}  // namespace
}  // namespace fastlogit
