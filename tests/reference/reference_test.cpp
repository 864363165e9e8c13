// The reference on cases small enough to work by hand, and the comparison that rests on it.
#include <gmock/gmock.h>

#include <cmath>

#include "reference/check_problem.h"
#include "reference/comparison.h"
#include "reference/reference_backend.h"

namespace fastlogit {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

constexpr std::array<double, 4> kX = {1, 2, 3, -1};
constexpr std::array<double, 2> kLabels = {1, 0};
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const Problem kTwoRows{MatrixView::of(kX.data(), 2, 2), kLabels.data()};

TEST(Reference, LogisticPass) {
  // Margins ln 3 and 3 ln 3 give probabilities 3/4 and 27/28.
  const std::vector<double> model = {std::log(3.0), 0, 0};
  const std::vector<double> expected = {-0.25 + 3 * 27.0 / 28, -0.5 - 27.0 / 28, -0.25 + 27.0 / 28,
                                        std::log(4.0 / 3) + std::log(28.0)};
  EXPECT_THAT(open_reference_backend(kTwoRows)->evaluate({Loss::logistic, model}).values,
              Pointwise(DoubleNear(1e-14), expected));
}

TEST(Reference, SquaredPassWithWeightsAndAShift) {
  // The shifted rows are (0, 1) and (2, -2), so the margins are 3 and -1 and the errors 2 and -1.
  const std::vector<double> weights = {2, 3};
  const std::vector<double> model = {1, 2, 1};
  const std::vector<double> shift = {1, 1};
  const auto backend = open_reference_backend({kTwoRows.x, kLabels.data(), weights.data()});
  EXPECT_THAT(backend->evaluate({Loss::squared, model, shift}).values, ElementsAre(-6, 10, 1, 5.5));
}

TEST(Reference, MarginsOfTwoModelsAndColumnSummaries) {
  const auto backend = open_reference_backend(kTwoRows);
  std::vector<double> margins(4);
  backend->margins(std::vector<double>{1, 1, 0, 0, 2, 5}, margins);
  EXPECT_THAT(margins, ElementsAre(3, 9, 2, 3));
  EXPECT_THAT(backend->summarise_columns()[1], testing::FieldsAre(0.5, 2.25, -1, 2));
}

TEST(Reference, EpochTakesTheTutorialsSteps) {
  // Row 2 has error 0. Row 1 has error -1, and its step is 4 / (1 + 0 + 1) + 0.01.
  std::vector<double> model(3);
  open_reference_backend(kTwoRows)->epoch({.loss = Loss::squared, .schedule = {4, 0.01}},
                                          std::vector<Index>{1, 0}, model);
  EXPECT_THAT(model, Pointwise(DoubleNear(1e-15), {2.01, 4.02, 2.01}));
}

TEST(Comparison, FailsOnNaNAndOnSmallErrors) {
  const CheckProblem check({.rows = 100, .features = 5, .precision = Precision::float32}, 1);
  const ReferencePass reference(check.problem(), check.request());
  const PassSums right = open_reference_backend(check.problem())->evaluate(check.request());
  EXPECT_EQ(reference.mismatch(right), 0);
  for (std::size_t i = 0; i < right.values.size(); ++i) {
    for (const double error : {0.01, std::nan("")}) {
      PassSums wrong = right;
      wrong.values[i] += error;
      EXPECT_GT(reference.mismatch(wrong), 1);
    }
  }
}

}  // namespace
}  // namespace fastlogit
