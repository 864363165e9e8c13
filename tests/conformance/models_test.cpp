// Holds the kernels for sparse rows, softmax and folds to the reference, and fits with each.
#include <gmock/gmock.h>

#include <cmath>

#include "core/random.h"
#include "reference/check_problem.h"
#include "reference/comparison.h"
#include "reference/reference_backend.h"
#include "support/files.h"
#include "support/guarded.h"
#include "support/table.h"
#include "support/targets.h"

namespace fastlogit {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

constexpr std::array kAllLayouts = {Layout::row_major, Layout::column_major, Layout::sparse_rows};

class Models : public OnEachTarget {
 protected:
  static void expect_pass_matches(const CheckShape& shape, const CudaTuning& tuning = {}) {
    SCOPED_TRACE(testing::Message()
                 << shape.rows << " x " << shape.features << ", " << shape.classes
                 << " classes, layout " << static_cast<int>(shape.layout));
    const CheckProblem check(shape, shape.rows);
    const GuardedProblem guarded(check.problem(), true);
    const auto backend = open(guarded.problem(), tuning);
    const PassSums sums = backend->evaluate(check.request());
    EXPECT_LE(ReferencePass(check.problem(), check.request()).mismatch(sums), 1);
    EXPECT_EQ(backend->evaluate(check.request()).values, sums.values);
  }

  static TrainResult fit(const Dataset& data, TrainOptions options = {.penalty = Penalty::none()}) {
    options.machine = machine();
    options.checks.verify = true;
    TrainResult result = train(data, options);
    EXPECT_EQ(result.summary.status, Status::converged) << result.summary.message;
    EXPECT_TRUE(result.summary.checks_passed());
    return result;
  }
};

TEST_P(Models, PassOnAwkwardShapes) {
  Random random(11, RandomUse::check_problem);
  for (const Index features : {1, 3, 8, 16, 17, 40, 64, 113, 600}) {
    for (const Layout layout : kAllLayouts) {
      for (const Index classes : {Index{1}, 3 + random.below(10)}) {
        const auto folds = static_cast<FoldRows>(random.below(3));
        expect_pass_matches(
            {.rows = 1 + random.below(features > 100 ? 70 : 400),
             .features = features,
             .precision = kPrecisions[random.below(2)],
             .layout = layout,
             .loss = classes == 1 && random.below(3) == 0 ? Loss::squared : Loss::logistic,
             .gap = random.below(3),
             .models = folds == FoldRows::all ? 1 : 2 + random.below(classes == 1 ? 9 : 2),
             .weighted = random.below(2) == 0,
             .shifted = random.below(2) == 0,
             .classes = classes,
             .folds = folds});
      }
    }
  }
}

TEST_P(Models, PassOnManyRowsClassesOrFeatures) {
  for (const Layout layout : kAllLayouts) {
    expect_pass_matches({.rows = 9001,
                         .features = 5,
                         .precision = Precision::float32,
                         .layout = layout,
                         .classes = 3},
                        {.tile_rows = 4500});
    for (const double scale : {1e-9, 400.0, 1e12}) {
      expect_pass_matches({.rows = 50,
                           .features = 4,
                           .precision = Precision::float32,
                           .layout = layout,
                           .margin_scale = scale,
                           .classes = 4});
    }
  }
  for (const Index classes : {17, 40, 130, 1000}) {
    for (const Precision precision : kPrecisions) {
      expect_pass_matches({.rows = 70,
                           .features = 3,
                           .precision = precision,
                           .weighted = true,
                           .shifted = true,
                           .classes = classes},
                          {.tile_rows = 40, .chunk_rows = 20});
    }
  }
  expect_pass_matches({.rows = 12, .features = 20000, .layout = Layout::sparse_rows});
}

TEST_P(Models, SparseRowsWithNoElements) {
  const std::vector<Index> starts(4);
  const std::vector<double> labels = {0, 1, 1};
  const auto backend =
      open({MatrixView::sparse<double>(nullptr, nullptr, starts.data(), 3, 2), labels.data()});
  EXPECT_THAT(backend->evaluate({Loss::logistic, std::vector<double>(3)}).values,
              ElementsAre(0, 0, -0.5, DoubleNear(3 * std::log(2), 1e-14)));
}

TEST_P(Models, MarginsSummariesAndEpochs) {
  for (Index turn = 0; turn < 12; ++turn) {
    SCOPED_TRACE(turn);
    const Index classes = turn % 3 == 2 && turn % 2 == 0 ? 1 : 3 + turn / 4;
    const CheckProblem check({.rows = 30 + turn,
                              .features = 2 + 3 * turn * turn,
                              .precision = kPrecisions[turn / 6],
                              .layout = kAllLayouts[turn % 3],
                              .weighted = turn % 4 == 1,
                              .classes = classes},
                             turn);
    const GuardedProblem guarded(check.problem(), true);
    const auto backend = open(guarded.problem());
    const auto reference = open_reference_backend(check.problem());
    const auto results = [&](Backend& from) {
      std::vector<double> all(from.rows() * classes);
      from.margins(check.request().coefficients, all);
      for (const ColumnSummary& column : from.summarise_columns()) {
        all.insert(all.end(), {column.mean, column.variance, column.minimum, column.maximum});
      }
      std::vector<Index> order(from.rows());
      Random(turn, RandomUse::row_order).permutation(order);
      std::vector<double> model(check.request().coefficients.begin(),
                                check.request().coefficients.end());
      // The stronger penalty wipes out the weights at each step.
      from.epoch({.batch_size = turn % 5 + 1,
                  .schedule = {.floor = 0.125},
                  .l2 = turn == 5 ? 8 : 0.5,
                  .fit_intercept = turn != 7,
                  .classes = classes},
                 order, model);
      all.insert(all.end(), model.begin(), model.end());
      for (const double weight : from.row_values(RowValues::weights)) all.push_back(weight);
      return all;
    };
    EXPECT_THAT(results(*backend), Pointwise(DoubleNear(1e-11), results(*reference)));
  }
}

TEST_P(Models, HessiansAndSamples) {
  for (const Layout layout : kAllLayouts) {
    const CheckProblem check({.rows = 301, .features = 19, .layout = layout, .weighted = true}, 1);
    const std::vector<double> shift(19, 0.25);
    const std::vector<double> scale(19, 1.5);
    std::vector<double> curvatures(301);
    for (Index i = 0; i < 301; ++i) curvatures[i] = static_cast<double>(i % 3);
    const auto results = [&](Backend& from) {
      CurvatureRequest request{Loss::logistic, check.request().coefficients, shift, scale};
      std::vector<double> all =
          from.sample(request, {.window = 2, .size = 60})->hessian(request, Precision::float64);
      request.curvatures = curvatures;
      for (const double value : from.hessian(request, Precision::float64))
        all.push_back(value / 1e3);
      return all;
    };
    // Scores are float32, and so are a sample's weights.
    EXPECT_THAT(results(*open(check.problem(), {.tile_rows = 100})),
                Pointwise(DoubleNear(1e-4), results(*open_reference_backend(check.problem()))));
  }
}

TEST_P(Models, LabelsThatAreNotPositionsAndExtremeScores) {
  Table table;
  for (int i = 0; i < 18; ++i) {
    table.add({i / 6 == 1 ? 1.0 : 0, i / 6 == 2 ? 1.0 : 0},
              std::array{3, 7, 10}[(i / 6 + std::max(i % 6 - 3, 0)) % 3]);
  }
  Table extreme;
  for (const auto& row : {std::vector{1e4, 0.0}, {-1e4, -1e4}, {0, 1e4}})
    extreme.add(row, std::ssize(extreme.labels));
  for (const Precision precision : kPrecisions) {
    const TrainResult result = fit(table.dataset(precision));
    EXPECT_NEAR(result.summary.objective, 15.61613811, 1e-5);
    EXPECT_THAT(result.model->coefficients[0], ElementsAre(0, 0));
    Scratch scratch;
    save_model(*result.model, scratch.path("m.json"));
    const Model model = load_model(scratch.path("m.json"));
    EXPECT_THAT(model.classes, ElementsAre("3", "7", "10"));
    const Predictions own = predict(model, table.dataset(precision), {.machine = machine()});
    for (int group = 0; group < 3; ++group) {
      EXPECT_EQ(own.classes[6 * group], group);
      EXPECT_NEAR(own.probabilities[3 * 6 * group + group], 2.0 / 3, 1e-6);
    }
    EXPECT_THAT(predict(model, extreme.dataset(precision), {.machine = machine()}).probabilities,
                ElementsAre(0, 1, 0, 1, 0, 0, 0, 0, 1));
  }
}

TEST_P(Models, WeightsEqualRepeats) {
  Table brief;
  Table repeated;
  const std::vector<double> weights = {6, 1, 2, 3, 0};
  for (int i = 0; i < 4; ++i) {
    brief.add({i < 2 ? 0.0 : 1}, i % 2);
    for (int copy = 0; copy < weights[i]; ++copy) repeated.add(brief.rows[i], i % 2);
  }
  brief.add({1e12}, 2);
  for (const Precision precision : kPrecisions) {
    Dataset weighted = brief.dataset(precision);
    weighted.set_weights(MatrixView::of(weights.data(), 5, 1));
    const auto near = [&](double value) {
      return DoubleNear(value, precision == Precision::float32 ? 1e-5 : 1e-12);
    };
    for (const Dataset& data : {weighted, repeated.dataset(precision)}) {
      EXPECT_THAT(weights_of(fit(data)), ElementsAre(near(std::log(9)), near(-std::log(6))));
      EXPECT_THAT(
          weights_of(fit(data, {.penalty = Penalty::none(), .class_weights = {.balanced = true}})),
          ElementsAre(near(std::log(9)), near(-std::log(3))));
    }
    EXPECT_THAT(weights_of(fit(weighted, {})),
                Pointwise(DoubleNear(1e-5), weights_of(fit(repeated.dataset(precision), {}))));
  }
}

TEST_P(Models, LibsvmWithMixedSpellingsAndItsBase) {
  Scratch scratch;
  const TrainResult result = fit(
      read_training_data(scratch.write("t", "1 0:0\n0\n0\n0\n+1 1:1\n1.0 1:1\n1 1:1\n0 1:1\n")));
  EXPECT_THAT(weights_of(result),
              ElementsAre(0, DoubleNear(2 * std::log(3), 1e-12), DoubleNear(-std::log(3), 1e-12)));
  const Dataset rows = read_prediction_data(scratch.write("p", "0 1:1\n"), result.model.value());
  EXPECT_NEAR(predict(result.model.value(), rows, {.machine = machine()}).probabilities[1], 0.75,
              1e-12);
}

TEST_P(Models, CrossValidatedElasticNetIsTheReferences) {
  for (const SyntheticOptions& options :
       {SyntheticOptions{.rows = 120, .features = 4, .precision = Precision::float64, .classes = 3},
        SyntheticOptions{
            .rows = 120, .features = 12, .precision = Precision::float64, .nonzeros = 3}}) {
    const Dataset data = generate(options);
    TrainOptions how{.penalty = Penalty{1, 0.5}, .cross_validation = {3, {0.03, 1}}};
    const TrainResult actual = fit(data, how);
    how.machine.device.kind = DeviceKind::reference;
    const TrainResult expected = train(data, how);
    EXPECT_THAT(weights_of(actual), Pointwise(DoubleNear(1e-9), weights_of(expected)));
    EXPECT_THAT(actual.summary.cross_validation[1].losses,
                Pointwise(DoubleNear(1e-6), expected.summary.cross_validation[1].losses));
  }
}

FASTLOGIT_ON_EACH_TARGET(Models);

}  // namespace
}  // namespace fastlogit
