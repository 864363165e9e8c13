#include "engine/checks.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>

#include "core/names.h"
#include "core/text.h"
#include "reference/comparison.h"
#include "table/model_check.h"

namespace fastlogit {

CheckResult check_with_reference(const Problem& problem, const FitRequest& request,
                                 std::span<const double> coefficients, double objective) {
  const PassRequest pass{request.objective.loss, coefficients, {}, request.objective.classes};
  const ReferencePass reference(problem, pass, 1, request.backend.cluster());
  PassSums sums = request.backend.evaluate(pass);
  CheckResult result{.name = "verify"};
  const auto judge = [&](const char* what) {
    const double mismatch = reference.mismatch(sums);
    result.worst = std::max(result.worst, mismatch);
    if (mismatch <= 1) return;
    result.differences.push_back(std::format(
        "{} differs from the reference's by {:.3g} times what rounding allows", what, mismatch));
  };
  judge("the loss or gradient");
  // The loss that the reported objective implies. Subtracting the penalty rounds, so a difference
  // that this alone explains is none.
  const double implied = objective - request.objective.penalty(coefficients);
  if (!(std::abs(implied - sums.loss()) <= 1e-14 * objective)) {
    sums.values[sums.features + 1] = implied;
    judge("the reported objective");
  }
  result.passed = result.differences.empty();
  return result;
}

CheckResult compare_models(const Model& actual, const CheckOptions& options,
                           const FitRequest& request) {
  const Model& expected = options.expect.value();
  const std::span<const ColumnSummary> columns = request.columns;
  Backend& backend = request.backend;
  const double tolerance =
      options.expect_tolerance.value_or(backend.precision() == Precision::float32 ? 1e-4 : 1e-6);
  // A typical margin is 1 for log-odds, and the labels' size for least squares.
  double margin_scale = 1;
  if (actual.loss == Loss::squared) {
    const LabelSummary labels = backend.summarise_labels(1);
    margin_scale = std::sqrt(labels.variance + labels.mean * labels.mean);
  }

  CheckResult result{.name = "expect"};
  const auto compare = [&](const char* what, const auto& ours, const auto& theirs) {
    if (ours == theirs) return;
    result.worst = std::numeric_limits<double>::infinity();
    result.differences.push_back(
        std::format("{}: {}, expected {}", what, quote_list(ours), quote_list(theirs)));
  };
  compare("loss", std::vector{name_of(actual.loss)}, std::vector{name_of(expected.loss)});
  compare("classes", actual.classes, expected.classes);
  compare("features", actual.features, expected.features);
  if (!result.differences.empty()) return result;

  const std::vector<double> ours = flat_coefficients(actual);
  const std::vector<double> theirs = flat_coefficients(expected);
  for (std::size_t at = 0; at < ours.size(); ++at) {
    const std::size_t j = at % (columns.size() + 1);
    const std::string of_class =
        actual.classes.size() > 2 ? " for " + quote(actual.classes[at / (columns.size() + 1)]) : "";
    // A weight near 0 is judged by how far it moves the margins, so a column's unit plays no part.
    const double size = j < columns.size() ? std::sqrt(columns[j].mean_square()) : 1;
    const double allowed =
        tolerance * (std::abs(theirs[at]) + margin_scale / (size > 0 ? size : 1));
    const double ratio = worst_ratio({&ours[at], 1}, {&theirs[at], 1}, {&allowed, 1});
    result.worst = std::max(result.worst, ratio);
    if (ratio <= 1) continue;
    result.differences.push_back(
        std::format("{}{}: {}, expected {}; the difference is {:.3g} and {:.3g} is allowed",
                    j < columns.size() ? quote(actual.features[j]) : "(intercept)", of_class,
                    ours[at], theirs[at], std::abs(ours[at] - theirs[at]), allowed));
  }
  result.passed = result.differences.empty();
  return result;
}

}  // namespace fastlogit
