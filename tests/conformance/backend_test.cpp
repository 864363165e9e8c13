// Holds each call of the Backend interface to the reference.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "core/random.h"
#include "reference/check_problem.h"
#include "reference/comparison.h"
#include "reference/reference_backend.h"
#include "support/files.h"
#include "support/guarded.h"
#include "support/targets.h"

namespace fastlogit {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

constexpr std::array kLayouts = {Layout::row_major, Layout::column_major};

std::string describe(const CheckShape& shape) {
  return (testing::Message() << shape.rows << " x " << shape.features << ", "
                             << bytes_of(shape.precision) << " bytes, layout "
                             << static_cast<int>(shape.layout) << ", gap " << shape.gap)
      .GetString();
}

/// Widths on both sides of every vector length and team size, with the other traits dealt at
/// random.
std::vector<CheckShape> awkward_shapes() {
  std::vector<CheckShape> shapes;
  Random random(7, RandomUse::check_problem);
  for (const Index features : {1,  2,  3,  4,  5,  7,   8,   9,   15,  16,  17,   31,   32,  33,
                               47, 63, 64, 65, 97, 129, 255, 257, 513, 700, 1025, 2049, 4096}) {
    for (const Precision precision : kPrecisions) {
      for (const Layout layout : kLayouts) {
        const Index most_rows = random.below(4) == 0 ? 9 : 20 + 30000 / (features + 20);
        shapes.push_back({.rows = 1 + random.below(most_rows),
                          .features = features,
                          .precision = precision,
                          .layout = layout,
                          .loss = random.below(3) == 0 ? Loss::squared : Loss::logistic,
                          .gap = random.below(2) * (1 + random.below(9)),
                          .models = random.below(4) == 0 ? 3 : 1,
                          .weighted = random.below(3) == 0,
                          .shifted = random.below(2) == 0});
      }
    }
  }
  return shapes;
}

class Conformance : public OnEachTarget {
 protected:
  static void expect_pass_matches(const CheckShape& shape, const CudaTuning& tuning = {}) {
    SCOPED_TRACE(describe(shape));
    const CheckProblem check(shape, shape.rows + shape.features);
    const GuardedProblem guarded(check.problem(), shape.rows % 3 != 0);
    const PassSums sums = open(guarded.problem(), tuning)->evaluate(check.request());
    EXPECT_LE(ReferencePass(check.problem(), check.request()).mismatch(sums), 1);
  }

  /// Calls `compare(check, backend, reference)` on every third awkward shape, unshifted.
  template <class Compare>
  static void on_some_shapes(const Compare& compare) {
    const std::vector<CheckShape> shapes = awkward_shapes();
    for (std::size_t i = 0; i < shapes.size(); i += 3) {
      CheckShape shape = shapes[i];
      shape.shifted = false;
      SCOPED_TRACE(describe(shape));
      const CheckProblem check(shape, i);
      const GuardedProblem guarded(check.problem(), true);
      compare(check, *open(guarded.problem()), *open_reference_backend(check.problem()));
    }
  }
};

TEST_P(Conformance, PassOnAwkwardShapes) {
  for (const CheckShape& shape : awkward_shapes()) expect_pass_matches(shape);
}

TEST_P(Conformance, PassOnEveryShortRowCount) {
  for (Index rows = 1; rows <= 70; ++rows) {
    expect_pass_matches({rows, 2 + rows % 19, kPrecisions[rows % 2], kLayouts[rows / 2 % 2]});
  }
}

TEST_P(Conformance, PassOverManyChunksBlocksAndTiles) {
  const CudaTuning small{.rows_per_team = 8, .tile_rows = 7001, .staging_bytes = 100000};
  for (const Precision precision : kPrecisions) {
    for (const Layout layout : kLayouts) {
      expect_pass_matches({40003, 3, precision, layout}, small);
      expect_pass_matches({.rows = 9001,
                           .features = 21,
                           .precision = precision,
                           .layout = layout,
                           .models = 2,
                           .weighted = true,
                           .shifted = true},
                          small);
    }
  }
}

TEST_P(Conformance, PassWithEachTuningCandidate) {
  for (const int vectors : {1, 2, 4, 8}) {
    for (const Precision precision : kPrecisions) {
      expect_pass_matches({301, 45, precision}, {.vectors_per_lane = vectors});
      expect_pass_matches({13, 500, precision}, {.vectors_per_lane = vectors});
    }
  }
}

TEST_P(Conformance, PassOnRowsTooWideForRegisters) {
  const CheckShape shape{
      .rows = 5, .features = 8193, .precision = Precision::float32, .shifted = true};
  if (machine().cuda_path == CudaPath::single_pass) {
    EXPECT_THAT(refusal([&] { expect_pass_matches(shape); }), HasSubstr("at most 8192 features"));
  } else {
    expect_pass_matches(shape);
  }
}

TEST_P(Conformance, LossIsExactAtAnyMargin) {
  for (const Precision precision : kPrecisions) {
    for (const double scale : {1e-9, 30.0, 400.0, 1e12}) {
      expect_pass_matches(
          {.rows = 200, .features = 9, .precision = precision, .margin_scale = scale});
    }
  }
  // Where every row is right by a wide margin, 1 + exp(-z) rounds to 1 and the loss must not be 0.
  const std::vector<float> ones(400, 1);
  const auto backend = open({MatrixView::of(ones.data(), 50, 8), ones.data()});
  const PassSums sums = backend->evaluate({Loss::logistic, std::vector<double>(9, 5)});
  EXPECT_NEAR(sums.loss() / (50 * std::exp(-45.0)), 1, 1e-5);
  EXPECT_NEAR(sums.gradient()[3] / (-50 * std::exp(-45.0)), 1, 1e-5);
}

TEST_P(Conformance, SameBitsOnEveryRunAndThreadCount) {
  for (const Layout layout : kLayouts) {
    const CheckProblem check({20011, 13, Precision::float32, layout}, 1);
    const auto backend = open(check.problem(), {}, 1);
    const PassSums first = backend->evaluate(check.request());
    EXPECT_EQ(backend->evaluate(check.request()).values, first.values);
    EXPECT_EQ(open(check.problem(), {}, 5)->evaluate(check.request()).values, first.values);
  }
}

TEST_P(Conformance, NonFiniteValuesAreNeverHidden) {
  for (const double bad : {std::nan(""), HUGE_VAL}) {
    for (const Index features : {2, 19}) {
      std::vector<double> x(37 * features, 0.5);
      const std::vector<double> labels(37, 1);
      x[30 * features + 1] = bad;
      const Problem problem{MatrixView::of(x.data(), 37, features), labels.data()};
      if (on_cuda()) {
        EXPECT_THAT(refusal<NonFiniteValue>([&] { open(problem); }), HasSubstr("row 31, column 2"));
        continue;
      }
      const std::vector<double> model(features + 1, 1);
      EXPECT_FALSE(std::isfinite(open(problem)->evaluate({Loss::logistic, model}).gradient()[1]));
      EXPECT_FALSE(std::isfinite(open(problem)->summarise_columns()[1].mean));
    }
  }
}

TEST_P(Conformance, Margins) {
  on_some_shapes([](const CheckProblem& check, Backend& backend, Backend& reference) {
    const auto coefficients = check.request().coefficients;
    std::vector<double> actual(backend.rows() * backend.models_in(coefficients), std::nan(""));
    std::vector<double> expected(actual.size());
    backend.margins(coefficients, actual);
    reference.margins(coefficients, expected);
    EXPECT_THAT(actual, Pointwise(DoubleNear(1e-12), expected));
  });
}

TEST_P(Conformance, EpochOnTheSameRowOrder) {
  Index turn = 0;
  on_some_shapes([&](const CheckProblem& check, Backend& backend, Backend& reference) {
    std::vector<Index> order(backend.rows());
    Random(++turn, RandomUse::row_order).permutation(order);
    const double step = 1 / static_cast<double>(backend.features() + 1);
    const EpochRule rule{.loss = check.request().loss,
                         .epoch = turn % 3,
                         .batch_size = std::array<Index, 4>{1, 7, 300, 2}[turn % 4],
                         .schedule = {step, step / 10, step / 2},
                         .l2 = turn % 2 == 0 ? 0.01 : 0,
                         .fit_intercept = turn % 5 != 0};
    const auto start = check.request().coefficients.first(backend.features() + 1);
    std::vector<double> actual(start.begin(), start.end());
    std::vector<double> expected = actual;
    backend.epoch(rule, order, actual);
    reference.epoch(rule, order, expected);
    EXPECT_THAT(actual, Pointwise(DoubleNear(1e-11), expected));
  });
}

void expect_same_columns(Backend& backend, Backend& reference) {
  const auto actual = backend.summarise_columns();
  const auto expected = reference.summarise_columns();
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t j = 0; j < actual.size(); ++j) {
    ASSERT_NEAR(actual[j].mean, expected[j].mean, 1e-12) << j;
    ASSERT_NEAR(actual[j].variance, expected[j].variance, 1e-12) << j;
    ASSERT_EQ(actual[j].minimum, expected[j].minimum) << j;
    ASSERT_EQ(actual[j].maximum, expected[j].maximum) << j;
  }
}

TEST_P(Conformance, ColumnSummaries) {
  on_some_shapes([](const CheckProblem& /*check*/, Backend& backend, Backend& reference) {
    expect_same_columns(backend, reference);
  });
  for (const Layout layout : kLayouts) {
    const CheckProblem offset({.rows = 30001, .features = 5, .layout = layout, .shifted = true}, 2);
    expect_same_columns(*open(offset.problem()), *open_reference_backend(offset.problem()));
  }
}

FASTLOGIT_ON_EACH_TARGET(Conformance);

class DeviceMemory : public OnEachTarget {};

TEST_P(DeviceMemory, AShortfallNamesTheBytesBeforeAnyAreRead) {
  const double nowhere = 0;
  const Problem huge{MatrixView::of(&nowhere, Index{1} << 36, 16), &nowhere};
  EXPECT_THAT(refusal<MachineError>([&] { open(huge); }),
              testing::ContainsRegex("needs [0-9]{13,14} bytes on cuda:0"));
}

INSTANTIATE_TEST_SUITE_P(, DeviceMemory, testing::ValuesIn(cuda_targets()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace fastlogit
