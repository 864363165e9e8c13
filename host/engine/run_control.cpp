#include "engine/run_control.h"

#include <format>
#include <numeric>
#include <ranges>
#include <sstream>

#include "core/digest.h"
#include "core/names.h"
#include "core/number_text.h"
#include "core/text.h"
#include "core/threads.h"
#include "table/model_check.h"

namespace fastlogit {
namespace {

template <class T>
std::uint64_t digest_of_value(T value) {
  Archive archive;
  archive(value);
  return digest_of(archive.written());
}

/// A line for each option that steers the fit. The device, the threads and the ranks only round it.
std::string describe_options(const TrainOptions& options) {
  std::string text;
  const auto add = [&](const char* name, const auto& value) {
    text += std::format("{} {}\n", name, value);
  };
  const auto add_any = [&](const char* name, const auto& value) {
    add(name, value ? format_number(*value) : "(not given)");
  };
  const SolverOptions& solver = options.solver;
  const CrossValidationOptions& validation = options.cross_validation;
  add("--loss", name_of(options.loss));
  add("--solver", name_of(solver.method));
  add("--cv", validation.folds);
  add("-C", validation.grid.empty()
                ? format_number(penalty_of(options).c)
                : validation.grid | std::views::transform(format_number<double>) |
                      std::views::join_with(',') | std::ranges::to<std::string>());
  add("--l1-ratio", format_number(penalty_of(options).l1_ratio));
  add("--no-intercept", !options.fit_intercept);
  add_any("--tolerance", solver.tolerance);
  add_any("--max-passes", solver.max_passes);
  add_any("max_iterations", solver.max_iterations);
  add_any("--step", solver.step);
  add_any("--steps", solver.steps);
  add_any("--epochs", solver.epochs);
  add_any("--batch-size", solver.batch_size);
  add("--seed", solver.seed);
  const Model* model = options.start ? std::get_if<Model>(&*options.start) : nullptr;
  add("--init", !options.start ? "(not given)"
                : model != nullptr
                    ? std::format("(model {:x})", digest_of_value(flat_coefficients(*model)))
                : std::get<Start>(*options.start) == Start::ones ? "ones"
                                                                 : "zeros");
  return text;
}

std::string describe_rows(const Dataset& data, int threads) {
  const auto parts =
      gather(data.cluster, digest_of({data.x, data.labels, data.weights}, data.first_row, threads));
  return std::format("{} × {} {}, digest {:016x}", data.all_rows(), data.x.columns,
                     name_of(data.x.precision),
                     std::accumulate(parts.begin(), parts.end(),
                                     digest_of_value(std::pair(data.features, data.classes))));
}

InputError foreign(const char* what, std::string_view theirs, std::string_view ours) {
  return InputError{
      std::format("the checkpoint is from other {}: it has {}, and this run has {}; name another "
                  "file, or remove "
                  "it to start again",
                  what, printable(theirs), ours)};
}

}  // namespace

Supervisor::Supervisor(const Dataset& data, const TrainOptions& options, ModelOf model_of)
    : control_(options.control), model_of_(std::move(model_of)) {
  const Cluster& cluster = data.cluster;
  if (cluster.any(control_.save || control_.resume)) {
    checkpoint_.options = describe_options(options);
    checkpoint_.data = describe_rows(data, thread_count(options.machine.threads));
    resume(data);
  }
  if (!cluster.alone()) cluster.require_same(describe_options(options), "their options");

  if (cluster.any(control_.stop || control_.max_seconds || control_.save)) {
    watch->stop = [this, &cluster, spent = data.load_seconds] {
      const bool late = spent + clock_.seconds() > control_.max_seconds.value_or(HUGE_VAL);
      const double reason = cluster.combined(Combine::maximum, control_.stop && control_.stop() ? 2
                                                               : late ? 1
                                                                      : 0);
      interrupted_ = reason == 2;
      return reason > 0;
    };
  }
  if (!control_.save || !cluster.is_first()) return;
  watch->save_seconds = control_.save_seconds;
  watch->save = [this](const Watch::State& state) {
    checkpoint_.model = last_model_ ? *last_model_ : model_of_(watch->best.coefficients);
    checkpoint_.model.interrupted = !last_model_ || last_model_->interrupted;
    checkpoint_.state = state;
    control_.save(checkpoint_);
  };
}

void Supervisor::resume(const Dataset& data) {
  std::vector<std::pair<std::string, std::string>> state;
  std::vector<double> coefficients;
  if (const auto& given = control_.resume; given && data.cluster.is_first()) {
    std::istringstream ours(checkpoint_.options);
    std::istringstream theirs(given->options);
    for (std::string line, other; std::getline(ours, line);) {
      if (!std::getline(theirs, other) || other != line) throw foreign("options", other, line);
    }
    if (given->data != checkpoint_.data) throw foreign("data", given->data, checkpoint_.data);
    state.assign(given->state.begin(), given->state.end());
    coefficients = flat_coefficients(given->model);
  }
  for (auto& [name, bytes] : gather_lists(data.cluster, std::move(state)))
    watch->given[name] = std::move(bytes);
  coefficients = gather_lists(data.cluster, std::move(coefficients));
  if (!coefficients.empty() && watch->given.empty()) start = model_of_(coefficients);
  watch->best = {std::move(coefficients)};
}

Fit Supervisor::stopped_fit() {
  return {.status = interrupted_ ? Status::interrupted : Status::not_converged,
          .message = interrupted_ ? "the fit was stopped before its end"
                                  : std::format("the fit was stopped at --max-time {:g}",
                                                control_.max_seconds.value_or(0)),
          .coefficients = watch->best.coefficients,
          .objective = watch->best.objective,
          .iterations = watch->iterations,
          .passes = watch->passes};
}

void Supervisor::finish(const Model& model) {
  if (!watch->save) return;
  last_model_ = model;
  watch->flush();
}

}  // namespace fastlogit
