// Holds the calls that the default solver adds to the reference: Hessians, samples and labels.
#include <gmock/gmock.h>

#include <cmath>

#include "core/random.h"
#include "reference/check_problem.h"
#include "reference/comparison.h"
#include "reference/reference_backend.h"
#include "support/guarded.h"
#include "support/targets.h"

namespace fastlogit {
namespace {

class Curvature : public OnEachTarget {
 protected:
  struct Case {
    explicit Case(const CheckShape& shape)
        : check(shape, shape.rows),
          guarded(check.problem(), true),
          reference(open_reference_backend(check.problem())),
          scale(shape.features) {
      Random random(1, RandomUse::check_problem);
      for (double& value : scale) value = random.uniform(0.5, 2);
    }
    [[nodiscard]] CurvatureRequest request() const {
      return {check.request().loss, check.request().coefficients, check.request().shift, scale};
    }

    CheckProblem check;
    GuardedProblem guarded;
    std::unique_ptr<Backend> reference;
    std::vector<double> scale;
  };

  static CheckShape shape_for(Index turn, Index rows, Index features) {
    return {.rows = rows,
            .features = features,
            .precision = turn % 2 == 0 ? Precision::float32 : Precision::float64,
            .layout = turn % 3 == 0 ? Layout::column_major : Layout::row_major,
            .loss = turn % 5 == 0 ? Loss::squared : Loss::logistic,
            .gap = turn % 4,
            .weighted = turn % 3 == 1,
            .shifted = true};
  }
};

TEST_P(Curvature, Hessian) {
  Index turn = 0;
  for (const auto& [rows, features] : std::vector<std::pair<Index, Index>>{{1, 1},
                                                                           {5, 2},
                                                                           {2100, 3},
                                                                           {129, 7},
                                                                           {300, 15},
                                                                           {127, 16},
                                                                           {1100, 31},
                                                                           {257, 32},
                                                                           {64, 33},
                                                                           {40, 150},
                                                                           {9, 300}}) {
    SCOPED_TRACE(features);
    const Case test(shape_for(++turn, rows, features));
    const std::vector<double> expected =
        test.reference->hessian(test.request(), Precision::float64);
    const auto backend = open(test.guarded.problem(), {.tile_rows = 100});
    for (const Precision products : {Precision::float32, Precision::float64}) {
      // By Cauchy and Schwarz, the magnitudes of an entry's terms add up to at most √(Hⱼⱼ·Hₖₖ).
      const double unit = 200 * epsilon_of(std::max(products, backend->precision()));
      const Index side = features + 1;
      std::vector<double> allowed(expected.size());
      for (Index j = 0; j < side; ++j) {
        for (Index k = 0; k <= j; ++k) {
          allowed[j * side + k] = unit * std::sqrt(expected[j * side + j] * expected[k * side + k]);
        }
      }
      EXPECT_LE(worst_ratio(backend->hessian(test.request(), products), expected, allowed), 1);
    }
  }
}

TEST_P(Curvature, HessianHasTheSameBitsAtAnyThreadCount) {
  const Case test(shape_for(2, 5000, 9));
  EXPECT_EQ(open(test.check.problem(), {}, 1)->hessian(test.request(), Precision::float32),
            open(test.check.problem(), {}, 3)->hessian(test.request(), Precision::float32));
}

TEST_P(Curvature, SampleHoldsTheSameRowsAndWeights) {
  for (Index turn = 0; turn < 12; ++turn) {
    SCOPED_TRACE(turn);
    Case test(
        shape_for(turn, turn == 4 ? 20001 : 1001, std::array<Index, 4>{1, 6, 19, 140}[turn % 4]));
    const std::vector<double> null(test.scale.size() + 1);
    CurvatureRequest request = test.request();
    if (turn % 6 == 5) {
      std::fill(test.scale.begin(), test.scale.end(), 0);
      request.coefficients = null;
    }
    const SampleDraw draw{.window = 1 + turn % 3 * 3, .size = 100};
    const auto backend = open(test.guarded.problem());
    const auto actual = backend->sample(request, draw);
    const auto expected = test.reference->sample(request, draw);
    ASSERT_EQ(actual->labels(), expected->labels());
    const PassSums sums = expected->evaluate(test.check.request());
    EXPECT_LE(worst_ratio(actual->evaluate(test.check.request()).values, sums.values,
                          std::vector<double>(sums.values.size(), 1e-5 * sums.loss())),
              1);
  }
}

TEST_P(Curvature, SampleEstimatesTheWholeAndMayBeEmpty) {
  const Case test(shape_for(1, 30000, 4));
  const auto backend = open(test.check.problem());
  const auto sample = backend->sample(test.request(), {.window = 2, .size = 4000});
  EXPECT_NEAR(sample->rows(), 4000, 400);
  EXPECT_NEAR(sample->hessian(test.request(), Precision::float64)[0] /
                  backend->hessian(test.request(), Precision::float64)[0],
              1, 0.1);
  EXPECT_EQ(backend->sample(test.request(), {.window = 100, .size = 0}), nullptr);
}

TEST_P(Curvature, Labels) {
  for (const Index rows : {1, 2, 3, 4, 5, 1003, 1004}) {
    CheckShape shape = shape_for(rows, rows, 2);
    shape.loss = Loss::squared;
    const Case test(shape);
    const auto backend = open(test.guarded.problem());
    EXPECT_EQ(backend->labels(), test.reference->labels());
    const LabelSummary expected = test.reference->summarise_labels(1);
    const LabelSummary found = backend->summarise_labels(1);
    EXPECT_NEAR(found.mean, expected.mean, 1e-13);
    EXPECT_NEAR(found.variance, expected.variance, 1e-13);
    EXPECT_THAT(found.weights,
                testing::FieldsAre(testing::DoubleNear(expected.weights.total, 1e-13 * rows),
                                   testing::DoubleNear(expected.weights.mean, 1e-13),
                                   expected.weights.least, expected.weights.greatest));
  }
}

FASTLOGIT_ON_EACH_TARGET(Curvature);

}  // namespace
}  // namespace fastlogit
