// Standard errors with closed forms, on every back end.
#include <gmock/gmock.h>

#include <cmath>

#include "fastlogit/fastlogit.h"
#include "support/files.h"
#include "support/targets.h"

namespace fastlogit {
namespace {

class StandardErrors : public OnEachTarget {
 protected:
  /// A quarter of the rows are positive at `low`, and three quarters at `high`.
  static std::string table_t(const std::string& low, const std::string& high, int repeats = 1) {
    std::string text;
    for (int i = 0; i < 8 * repeats; ++i)
      text += (i % 8 < 4 ? low : high) + "," + "10001110"[i % 8] + "\n";
    return text;
  }

  Statistics statistics_of(const std::string& text, Precision precision = Precision::float64,
                           ColumnOptions columns = {}) {
    const TrainOptions options{.machine = machine(), .statistics = true};
    columns.baselines = baselines_for(options);
    const Dataset data = read_training_data(scratch_.write("t.csv", text), Loss::logistic, columns,
                                            {.precision = precision});
    return train(data, options).summary.statistics.value();
  }

  static void expect_errors_of_t(const Statistics& statistics, double share = 1,
                                 double tolerance = 1e-9) {
    EXPECT_NEAR(statistics.terms.at(0).uncertainty.value().standard_error, share * 1.154700538,
                tolerance);
    EXPECT_NEAR(statistics.terms.at(1).uncertainty.value().standard_error, share * 1.632993162,
                tolerance);
  }

  Scratch scratch_;
};

TEST_P(StandardErrors, TableT) {
  const Statistics plain = statistics_of(table_t("0", "1"));
  expect_errors_of_t(plain);
  EXPECT_NEAR(plain.log_likelihood, -4.498681157, 1e-9);
  EXPECT_NEAR(plain.bic, 2 * 4.498681157 + 2 * std::log(8), 1e-8);
  expect_errors_of_t(statistics_of(table_t("0", "1"), Precision::float32), 1, 1e-6);
  expect_errors_of_t(statistics_of(table_t("a", "b")));
  expect_errors_of_t(statistics_of(table_t("0", "1", 4)), 0.5);
  expect_errors_of_t(statistics_of(table_t("0,4", "1,4"), Precision::float64, {.weights = "2"}),
                     0.5);
}

TEST_P(StandardErrors, SeparatedAndRedundantTermsHaveNone) {
  for (const auto& [text, note] :
       {std::pair(table_t("0,0", "1,0") + "0,1,1\n0,1,1\n0,1,1\n", "separated"),
        std::pair(table_t("0,1", "1,0"), "redundant"),
        std::pair(table_t("0,5", "1,5"), "constant")}) {
    const Statistics statistics = statistics_of(text);
    expect_errors_of_t(statistics, 1, 1e-6);
    EXPECT_FALSE(statistics.terms.at(2).uncertainty);
    EXPECT_EQ(statistics.terms.at(2).note, note);
  }
  for (const Term& term : statistics_of("1,0\n2,0\n3,1\n4,1\n").terms)
    EXPECT_EQ(term.note, "separated");
  // Here it is the baseline that is separated, so no term has a finite estimate.
  for (const Term& term : statistics_of(table_t("b", "c") + "a,1\na,1\n").terms)
    EXPECT_EQ(term.note, "separated");
}

// With one category, a log-odds ratio has the variance Σ 1 / count over its four cells.
TEST_P(StandardErrors, Softmax) {
  std::string text;
  for (int i = 0; i < 18; ++i)
    text += std::string(1, "ABC"[i / 6]) + "," + "123"[(i / 6 + std::max(i % 6 - 3, 0)) % 3] + "\n";
  const std::vector<Term> terms = statistics_of(text).terms;
  ASSERT_EQ(terms.size(), 6);
  EXPECT_EQ(terms[1].of_class + terms[1].name, "2column1=B");
  EXPECT_NEAR(terms[0].uncertainty.value().standard_error, std::sqrt(1.25), 1e-9);
  EXPECT_NEAR(terms[1].estimate, std::log(16), 1e-9);
  EXPECT_NEAR(terms[1].uncertainty.value().standard_error, std::sqrt(2.5), 1e-9);
  EXPECT_NEAR(terms[2].uncertainty.value().standard_error, std::sqrt(3.25), 1e-9);
}

FASTLOGIT_ON_EACH_TARGET(StandardErrors);

}  // namespace
}  // namespace fastlogit
