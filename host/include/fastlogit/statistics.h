// What an unpenalised fit says about each term. A row of weight k counts as k rows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fastlogit/matrix.h"

#pragma GCC visibility push(default)
namespace fastlogit {

/// Wald's test and 95% interval.
struct Uncertainty {
  double standard_error = 0;
  double z = 0;  ///< Student's t, for least squares.
  double p = 0;
  double low = 0;
  double high = 0;
};

struct Term {
  std::string name;
  std::string of_class;  ///< For softmax, whose terms are each against the first class.
  double estimate = 0;
  std::optional<Uncertainty> uncertainty;
  std::string note;  ///< Why there is none: "separated", "redundant", "constant", and so on.
};

struct Statistics {
  std::vector<Term> terms;  ///< The intercept comes first.
  Index parameters = 0;
  double log_likelihood = 0;
  double deviance = 0;  ///< For least squares, the sum of squared residuals.
  double null_deviance = 0;
  double aic = 0;
  double bic = 0;
  std::optional<double> residual_deviation;  ///< These two are for least squares.
  std::optional<double> r_squared;
};

}  // namespace fastlogit
#pragma GCC visibility pop
