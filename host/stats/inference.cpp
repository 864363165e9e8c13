#include "stats/inference.h"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numbers>

namespace fastlogit {
namespace {

/// Infinite degrees of freedom give the normal distribution.
class WaldTest {
 public:
  explicit WaldTest(double freedom)
      : distribution_(freedom), reach_(quantile(distribution_, 0.975)) {}

  [[nodiscard]] Uncertainty of(double estimate, double error) const {
    const double z = estimate / error;
    const double p = std::isfinite(z) ? 2 * cdf(distribution_, -std::abs(z)) : 0;
    return {error, z, p, estimate - reach_ * error, estimate + reach_ * error};
  }

 private:
  boost::math::students_t distribution_;
  double reach_;
};

}  // namespace

Statistics infer(const Model& model, const FitEvidence& evidence) {
  const bool squared = model.loss == Loss::squared;
  const Index size = std::ssize(model.features) + 1;
  Statistics all{.log_likelihood = -evidence.loss,
                 .deviance = 2 * evidence.loss,
                 .null_deviance = 2 * evidence.null_loss};
  std::vector<Index> positions;
  for (Index k = model.classes.size() > 2 ? 1 : 0; k < std::ssize(model.intercepts); ++k) {
    for (Index term = evidence.fit_intercept ? 0 : 1; term < size; ++term) {
      positions.push_back(k * size + (term == 0 ? size : term) - 1);
      const std::string& note = evidence.notes[positions.back()];
      all.terms.push_back(
          {.name = term == 0 ? "(intercept)" : model.features[term - 1],
           .of_class = model.classes.size() > 2 ? model.classes[k] : "",
           .estimate = term == 0 ? model.intercepts[k] : model.coefficients[k][term - 1],
           .note = note});
      all.parameters += note == "constant" || note == "redundant" ? 0 : 1;
    }
  }
  const auto parameters = static_cast<double>(all.parameters);
  const double freedom = squared ? evidence.weight - parameters : HUGE_VAL;
  const bool has_noise = !squared || (freedom >= 1 && all.deviance > 0);
  if (squared) {
    all.log_likelihood = -evidence.weight / 2 *
                         (std::log(2 * std::numbers::pi * all.deviance / evidence.weight) + 1);
    if (freedom >= 1) all.residual_deviation = std::sqrt(all.deviance / freedom);
    if (all.null_deviance > 0) all.r_squared = 1 - all.deviance / all.null_deviance;
  }
  all.aic = 2 * parameters - 2 * all.log_likelihood;
  all.bic = parameters * std::log(evidence.weight) - 2 * all.log_likelihood;

  const WaldTest test(has_noise ? freedom : 1);
  for (std::size_t t = 0; t < positions.size(); ++t) {
    Term& term = all.terms[t];
    if (term.note.empty() && !has_noise) term.note = "no residuals";
    if (!term.note.empty()) continue;
    term.uncertainty = test.of(
        term.estimate, evidence.unit_errors[positions[t]] * all.residual_deviation.value_or(1));
  }
  return all;
}

}  // namespace fastlogit
