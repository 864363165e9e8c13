// Sparse rows, softmax, weights, L1 and cross-validation, by the default solver and the others.
#include <gmock/gmock.h>

#include <cmath>

#include "core/random.h"
#include "engine/cross_validation.h"
#include "engine/weighted_rows.h"
#include "reference/reference_backend.h"
#include "support/files.h"
#include "support/table.h"
#include "table/model_check.h"

namespace fastlogit {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

/// The worst breach of the optimality conditions, by the reference's gradient, as a share of the
/// slope that the same coordinate could have.
double worst_breach(const Dataset& data, const TrainOptions& options, const TrainResult& result) {
  const auto reference = open_reference_backend({data.x, data.labels, data.weights});
  const Objective objective = penalised({.loss = options.loss,
                                         .fit_intercept = options.fit_intercept,
                                         .classes = models_for(data.classes)},
                                        result.summary.penalty);
  const std::vector<double> model = weights_of(result);
  const Evaluation at = objective.evaluate(*reference, model);
  EXPECT_NEAR(at.value / result.summary.objective, 1, 1e-6);
  const std::vector<ColumnSummary> columns = reference->summarise_columns();
  const double weight = reference->summarise_labels(1).weights.total;
  double worst = 0;
  for (std::size_t k = 0; k < model.size(); ++k) {
    const std::size_t j = k % (columns.size() + 1);
    const double l1 = j < columns.size() ? objective.l1 : 0;
    const double breach = model[k] == 0 ? std::abs(at.gradient[k]) - l1
                                        : std::abs(at.gradient[k] + std::copysign(l1, model[k]));
    const double curvature =
        weight * (j < columns.size() ? columns[j].mean_square() : 1) + objective.l2;
    if (!(breach <= 0)) worst = std::max(breach / std::sqrt(curvature * at.value), worst);
  }
  return worst;
}

TEST(Penalties, SeededProblemsMeetTheOptimalityConditions) {
  const char* more = std::getenv("FASTLOGIT_TEST_SEEDS");
  for (int seed = 0; seed < 60 * (more == nullptr ? 1 : std::stoi(more)); ++seed) {
    Random random(seed, RandomUse::check_problem);
    const auto pick = [&]<class T>(std::initializer_list<T> choices) {
      return choices.begin()[random.below(std::ssize(choices))];
    };
    SyntheticOptions shape{.rows = pick({40, 600, 9000}),
                           .features = pick({2, 9, 40}),
                           .seed = static_cast<std::uint64_t>(seed),
                           .precision = pick({Precision::float32, Precision::float64}),
                           .scale_max = pick({1.0, 300.0}),
                           .classes = pick({2, 2, 3, 6})};
    if (seed % 3 == 0) {
      shape.features = pick({30, 5000});
      shape.nonzeros = pick({2, 12});
      shape.scale_max = pick({1.0, 5.0});
    } else {
      shape.correlation = pick({0.0, 0.95});
      shape.offset = pick({0.0, 8.0});
      shape.levels = pick({Index{0}, shape.features / 2});
    }
    Dataset data = generate(shape);
    std::vector<double> weights(shape.rows);
    const double unit = pick({1e-3, 1.0, 50.0});
    for (double& weight : weights) weight = unit * std::exp(random.uniform(-2, 2));
    if (seed % 2 == 0) data.set_weights(MatrixView::of(weights.data(), shape.rows, 1));
    const TrainOptions options{
        .penalty = Penalty{pick({0.01, 1.0}) / (seed % 2 == 0 ? unit : 1), pick({0.0, 0.3, 1.0})},
        .fit_intercept = random.below(4) != 0};
    const TrainResult result = train(data, options);
    SCOPED_TRACE(testing::Message()
                 << "seed " << seed << ": " << shape.rows << " x " << shape.features << " x "
                 << shape.classes << ", " << result.summary.curvature << ", L1 "
                 << options.penalty->l1_ratio);
    EXPECT_EQ(result.summary.status, Status::converged) << result.summary.message;
    // A relative gap of 1e-10 allows slopes of about its root.
    EXPECT_LT(worst_breach(with_final_weights(data, options).value_or(data), options, result),
              3e-5);
  }
}

TEST(Penalties, FixedStepsReachTheSameSoftmaxAndZeros) {
  const Dataset data =
      generate({.rows = 60, .features = 5, .precision = Precision::float64, .classes = 3});
  const Penalty penalty{0.2, 0.9};
  const TrainResult best = train(data, {.penalty = penalty});
  const TrainResult stepped = train(
      data, {.penalty = penalty, .start = Start::zeros, .solver = {Solver::gradient_descent}});
  EXPECT_THAT(weights_of(stepped), Pointwise(DoubleNear(1e-7), weights_of(best)));
  EXPECT_THAT(weights_of(stepped), testing::Contains(0.0));
  const TrainResult stochastic = train(data, {.penalty = Penalty{0.2}, .solver = {Solver::sgd}});
  EXPECT_NEAR(
      stochastic.summary.objective / train(data, {.penalty = Penalty{0.2}}).summary.objective, 1,
      0.01);
}

TEST(Softmax, AClassThatStandsApartIsSeparable) {
  Table table;
  for (int i = 0; i < 40; ++i)
    table.add({i * 0.1, std::sin(i)}, i < 10 ? 0 : i < 24 || i == 27 ? 1 : 2);
  EXPECT_EQ(train(table.dataset(), {.penalty = Penalty::none()}).summary.status, Status::separable);
  const Dataset mixed = generate({.rows = 30000, .features = 6, .classes = 4});
  EXPECT_EQ(train(mixed, {.penalty = Penalty::none()}).summary.status, Status::converged);
}

TEST(CrossValidation, EachFoldsLossIsThatOfAFitWithoutIt) {
  for (const SyntheticOptions& shape :
       {SyntheticOptions{.rows = 200, .features = 5, .classes = 3},
        SyntheticOptions{.rows = 30000, .features = 8, .positive_share = 0.1},
        SyntheticOptions{.rows = 2000, .features = 6000, .nonzeros = 9}}) {
    Dataset data = generate(shape);
    const TrainResult result =
        train(data, {.solver = {.seed = 7}, .cross_validation = {4, {1, 0.01}}});
    const auto& scores = result.summary.cross_validation;
    ASSERT_EQ(scores.size(), 2);
    EXPECT_EQ(result.summary.penalty.c, scores[scores[1].mean < scores[0].mean ? 1 : 0].c);
    EXPECT_NEAR(result.summary.objective /
                    train(data, {.penalty = result.summary.penalty}).summary.objective,
                1, 1e-7);

    const Folds folds(data, {.solver = {.seed = 7}, .cross_validation = {4}});
    const auto* fold_of = static_cast<const float*>(folds.of_row.get());
    const auto* labels = static_cast<const float*>(data.labels);
    std::vector<float> weights(shape.rows);
    for (Index i = 0; i < shape.rows; ++i) weights[i] = fold_of[i] == 2 ? 0 : 1;
    data.set_weights(MatrixView::of(weights.data(), shape.rows, 1));
    for (const FoldScore& score : scores) {
      const Predictions predictions =
          predict(train(data, {.penalty = Penalty{score.c}}).model.value(), data);
      double loss = 0;
      double balance = 0;
      for (Index i = 0; i < shape.rows; ++i) {
        if (labels[i] == 1) balance += fold_of[i] == 2 ? 0.75 : -0.25;
        if (fold_of[i] == 2)
          loss -= std::log(
              predictions.probabilities[i * shape.classes + static_cast<Index>(labels[i])]);
      }
      EXPECT_NEAR(score.losses[2], loss / folds.weights[2], 1e-4);
      EXPECT_LT(std::abs(balance), 1);
    }
  }
}

TEST(Weights, BadOnesAreRefused) {
  Scratch scratch;
  const auto complaint = [&](const std::string& weight, const TrainOptions& options = {}) {
    return refusal([&] {
      train(read_training_data(scratch.write("t.csv", "x,y,w\n1,0,2\n2,1," + weight + "\n"),
                               Loss::logistic, {.weights = "w"}),
            options);
    });
  };
  EXPECT_THAT(complaint("-1"), HasSubstr("line 3, column 3 ('w'): the weight -1 is negative"));
  EXPECT_THAT(complaint(""), HasSubstr("the weight is missing"));
  EXPECT_THAT(complaint("0"), HasSubstr("needs two classes"));
  EXPECT_THAT(complaint("1", {.class_weights = {.factors = {{"2", 1}}}}),
              HasSubstr("the classes are '0', '1'"));
  EXPECT_THAT(complaint("1", {.cross_validation = {2}}), HasSubstr("has one row"));
}

// The objectives are scikit-learn's, LIBLINEAR's and SciPy's, as bench/agreement finds them.
TEST(Penalties, PublicDataSetsReachThePeersOptima) {
  FASTLOGIT_PUBLIC_DATA(folder, "");
  struct Optimum {
    std::string file;
    double l1_ratio;
    bool intercept;
    double objective;
  };
  for (const Optimum& peer : std::vector<Optimum>{
           {"libsvm/heart_scale", 0, true, 94.655224217303},
           {"libsvm/heart_scale", 0, false, 98.226799508137},
           {"libsvm/heart_scale", 0.5, true, 97.12413428425},
           {"libsvm/heart_scale", 1, true, 99.54572240774},
           {"libsvm/heart_scale", 1, false, 102.667827527},
           {"libsvm/agaricus.txt.train", 0, true, 98.47967310122},
           {"libsvm/agaricus.txt.train", 0, false, 98.513644757626},
           {"libsvm/agaricus.txt.train", 0.5, true, 101.9738525171},
           {"libsvm/agaricus.txt.train", 1, true, 78.864901784568},
           {"libsvm/agaricus.txt.train", 1, false, 78.864901784578},
           {"libsvm/a9a", 0, true, 10528.572430543},
           {"libsvm/a9a", 0, false, 10529.562584638},
           {"libsvm/a9a", 0.5, true, 10544.237109341},
           {"libsvm/a9a", 1, true, 10557.981938896},
           {"libsvm/a9a", 1, false, 10558.723370627},
           {"tables/adult.data", 0, true, 10309.658606719},
           {"tables/adult.data", 0, false, 10334.250260744},
           {"tables/adult.data", 0.5, true, 10322.118679855},
           {"tables/adult.data", 1, true, 10332.572383484},
           {"tables/adult.data", 1, false, 10349.002731076},
           {"tables/iris.csv", 0, true, 28.904084402908},
           {"tables/iris.csv", 0.5, true, 28.904333488918},
           {"tables/iris.csv", 1, true, 26.01123383144},
           {"tables/optdigits.tra", 0, true, 55.200920388999},
           {"tables/optdigits.tra", 0.5, true, 99.236688910459},
           {"tables/optdigits.tra", 1, true, 134.29769441048},
       }) {
    const TrainResult result =
        train(read_training_data(folder + peer.file),
              {.penalty = Penalty{1, peer.l1_ratio}, .fit_intercept = peer.intercept});
    EXPECT_NEAR(result.summary.objective / peer.objective, 1, 1e-8)
        << peer.file << ", " << peer.l1_ratio;
  }
}

}  // namespace
}  // namespace fastlogit
