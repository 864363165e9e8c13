#include "fastlogit/predict.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <format>

#include "core/row_loss.h"
#include "core/threads.h"
#include "cpu/kernels.h"
#include "engine/bad_values.h"
#include "engine/hardware.h"
#include "table/model_check.h"

namespace fastlogit {
namespace {

void write_margins_of(const Dataset& data, std::span<const double> coefficients,
                      std::span<double> out, const MachineOptions& machine) {
  if (!can_use(data.x, machine)) return write_margins_of(on_host(data), coefficients, out, machine);
  naming_bad_values(data,
                    [&] { open_backend({data.x}, machine).backend->margins(coefficients, out); });

  std::atomic<bool> finite = true;
  const auto is_finite = [](double margin) { return std::isfinite(margin); };
  parallel_for_rows(std::ssize(out), 1 << 17, thread_count(machine.threads),
                    [&](Index first, Index count) {
                      if (!std::all_of(&out[first], &out[first] + count, is_finite)) finite = false;
                    });
  if (finite) return;
  require_finite(data);
  const Index row = (std::find_if_not(out.begin(), out.end(), is_finite) - out.begin()) /
                    (std::ssize(out) / data.x.rows);
  throw InputError(
      (data.place ? data.place(row) : std::format("{}: row {}", data.source, row + 1)) +
      ": its values are so large that the score overflows");
}

}  // namespace

void write_margins(const MatrixView& x, std::span<const double> coefficients, std::span<double> out,
                   const MachineOptions& machine) {
  const ThreadLimit threads(machine.threads);
  require_valid(x);
  if (coefficients.empty() || std::ssize(coefficients) % (x.columns + 1) != 0 ||
      std::ssize(coefficients) / (x.columns + 1) * x.rows != std::ssize(out))
    throw InputError("the matrix, the coefficients and the margins do not fit together");
  write_margins_of({.x = x, .source = "the matrix"}, coefficients, out, machine);
}

void write_probabilities(std::span<const double> margins, Index classes, std::span<double> out,
                         std::optional<int> threads) {
  const Index models = classes > 2 ? classes : 1;
  const Index rows = std::ssize(margins) / models;
  if (classes < 2 || rows * models != std::ssize(margins) || rows * classes != std::ssize(out))
    throw InputError("the margins, the classes and the probabilities do not fit together");
  parallel_for_rows(
      rows, divide_up(1 << 15, models), thread_count(threads), [&](Index first, Index count) {
        cpu::write_probabilities(&margins[first * models], count, classes, &out[first * classes]);
      });
}

Predictor::Predictor(const Model& model, const PredictOptions& options)
    : features_(std::ssize(model.features)),
      classes_(std::ssize(model.classes)),
      options_(options) {
  check_model(model);
  coefficients_ = flat_coefficients(model);
  validate(options, classes_);
}

void validate(const PredictOptions& options, Index classes) {
  if (!options.threshold) return;
  if (!(*options.threshold >= 0 && *options.threshold <= 1)) {
    throw InputError(std::format("--threshold {}: must be from 0 to 1", *options.threshold));
  }
  if (classes != 2)
    throw InputError(std::format("--threshold is for two classes, and the model has {}", classes));
}

std::vector<double> Predictor::margins(const Dataset& data) const {
  if (data.x.columns != features_) {
    throw InputError(std::format("{}: it has {} features, and the model has {}", data.source,
                                 data.x.columns, features_));
  }
  std::vector<double> margins(data.x.rows * (classes_ > 2 ? classes_ : 1));
  write_margins_of(data, coefficients_, margins, options_.machine);
  return margins;
}

Predictions Predictor::operator()(const Dataset& data) const {
  Predictions out{margins(data)};
  if (classes_ == 0) return out;
  out.probabilities.resize(classes_ * data.x.rows);
  write_probabilities(out.values, classes_, out.probabilities, options_.machine.threads);

  // Margins still tell rows apart where probabilities have rounded to 0 or 1.
  const double cut = log_odds(options_.threshold.value_or(0.5));
  out.classes.resize(data.x.rows);
  for (Index i = 0; i < data.x.rows; ++i) {
    const double* own = &out.values[classes_ > 2 ? classes_ * i : i];
    out.classes[i] = static_cast<int>(classes_ > 2 ? std::max_element(own, own + classes_) - own
                                                   : static_cast<Index>(*own > cut));
  }
  return out;
}

}  // namespace fastlogit
