#include <gmock/gmock.h>

#include <cmath>

#include "core/random.h"
#include "support/table.h"
#include "support/tables.h"

namespace fastlogit {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Optional;

auto is(double value) { return Optional(DoubleNear(value, 1e-12)); }

/// The margin is the one feature.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const Model kIdentity{Loss::logistic, {"0", "1"}, {"column1"}, {{1}}, {0}, {.columns = 1}};

Dataset rows_of(const std::vector<double>& margins, const std::vector<double>& labels,
                const std::vector<double>& weights = {}) {
  Dataset data = Dataset::borrow(MatrixView::of(margins.data(), std::ssize(margins), 1));
  data.labels = labels.data();
  if (!weights.empty()) data.weights = weights.data();
  return data;
}

TEST(Metrics, ACaseWorkedByHand) {
  // The probabilities are 1/4, 1/2, 1/2, 3/4 and 3/4.
  const double ln3 = std::log(3);
  const std::vector<double> margins = {-ln3, 0, 0, ln3, ln3};
  const std::vector<double> labels = {0, 0, 1, 0, 1};
  const Metrics metrics = evaluate(kIdentity, rows_of(margins, labels));
  EXPECT_THAT(metrics.log_loss, is(-std::log(0.75 * 0.5 * 0.5 * 0.25 * 0.75) / 5));
  EXPECT_THAT(metrics.brier, is((1 + 4 + 4 + 9 + 1) / 16.0 / 5));
  EXPECT_THAT(metrics.confusion, ElementsAre(ElementsAre(2, 1), ElementsAre(1, 1)));
  EXPECT_THAT(metrics.accuracy, is(0.6));
  EXPECT_THAT(metrics.overall.auc, is((1.5 + 2.5) / 6));
  EXPECT_THAT(metrics.overall.average_precision, is(0.5));
  const Metrics eager = evaluate(kIdentity, rows_of(margins, labels), {.threshold = 0.1});
  EXPECT_THAT(eager.overall.precision, is(0.4));
  EXPECT_THAT(eager.overall.recall, is(1));
  EXPECT_THAT(eager.overall.f1, is(4.0 / 7));
}

TEST(Metrics, AreaUnderTiesAndWeightsCountsEveryPair) {
  Random random(1, RandomUse::check_problem);
  std::vector<double> margins;
  std::vector<double> labels;
  std::vector<double> weights;
  for (int i = 0; i < 300; ++i) {
    labels.push_back(static_cast<double>(random.below(2)));
    margins.push_back(static_cast<double>(random.below(12)) * 20 + 20 * labels.back());
    weights.push_back(static_cast<double>(random.below(4)));
  }
  double won = 0;
  double pairs = 0;
  for (int i = 0; i < 300; ++i) {
    for (int j = 0; j < 300; ++j) {
      const double pair = labels[i] * (1 - labels[j]) * weights[i] * weights[j];
      pairs += pair;
      won += pair * (margins[i] > margins[j] ? 1 : margins[i] == margins[j] ? 0.5 : 0);
    }
  }
  EXPECT_THAT(evaluate(kIdentity, rows_of(margins, labels, weights)).overall.auc, is(won / pairs));
}

TEST(Metrics, WhatTheRowsLeaveUndefinedIsAbsent) {
  const std::vector<double> margins = {-1, -2};
  const std::vector<double> labels = {0, 0};
  const ClassMetrics overall = evaluate(kIdentity, rows_of(margins, labels)).overall;
  EXPECT_FALSE(overall.auc || overall.precision || overall.recall || overall.f1 ||
               overall.average_precision);
  Model line = kIdentity;
  line.loss = Loss::squared;
  line.classes.clear();
  const Metrics flat = evaluate(line, rows_of(margins, labels));
  EXPECT_THAT(flat.rmse, is(std::sqrt(2.5)));
  EXPECT_FALSE(flat.r_squared);
}

TEST(Metrics, SoftmaxIsMeasuredClassByClass) {
  const Model model{Loss::logistic,   {"0", "1", "2"}, {"column1"},
                    {{-1}, {0}, {1}}, {0, 0.5, 0},     {.columns = 1}};
  const std::vector<double> x = {-9, -9, 0, 9};
  const std::vector<double> labels = {0, 1, 1, 1};
  const Metrics metrics = evaluate(model, rows_of(x, labels));
  EXPECT_THAT(metrics.confusion,
              ElementsAre(ElementsAre(1, 0, 0), ElementsAre(1, 1, 1), ElementsAre(0, 0, 0)));
  EXPECT_THAT(metrics.by_class[1].recall, is(1.0 / 3));
  EXPECT_FALSE(metrics.by_class[2].recall);
  EXPECT_THAT(metrics.overall.recall, is(2.0 / 3));
  EXPECT_THAT(metrics.by_class[0].auc, is(2.5 / 3));
}

using Holdouts = Tables;

TEST_F(Holdouts, AreEvenSeededAndEncodedFromTheOtherRows) {
  std::string text = "n,c,y\n,common,0\n";
  for (int i = 1; i < 100; ++i)
    text += std::to_string(i * i) + (i < 60 ? ",common," : ",rare" + std::to_string(i) + ",") +
            (i % 4 == 1 ? "1\n" : "0\n");
  const Dataset data = read(text, {.holdout = {{0.2, 3}}});
  const Dataset& held = *data.holdout;
  ASSERT_EQ(held.x.rows, 20);
  ASSERT_EQ(data.x.rows, 80);
  const auto* labels = static_cast<const double*>(held.labels);
  EXPECT_EQ(std::count(labels, labels + 20, 1), 5);
  double sum = 0;
  Index rare = 0;
  for (Index i = 0; i < 80; ++i) {
    sum += data.x.at(i, 0);
    rare += data.x.at(i, 0) >= 3600 ? 1 : 0;
  }
  EXPECT_NEAR(data.table.inputs[0].mean.value(), sum / 80, 1e-9);
  EXPECT_EQ(data.table.inputs[1].levels.size(), 1 + rare);
  EXPECT_EQ(cells_of(read(text, {.holdout = {{0.2, 3}}})), cells_of(data));
  EXPECT_NE(cells_of(read(text, {.holdout = {{0.2, 4}}})), cells_of(data));
  EXPECT_EQ(read("0 1:1\n0 1:2\n1 2:1\n1 2:2\n", {.holdout = {{0.5}}}).holdout->x.rows, 2);
}

}  // namespace
}  // namespace fastlogit
