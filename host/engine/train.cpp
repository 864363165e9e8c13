#include "fastlogit/train.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "core/names.h"
#include "core/text.h"
#include "core/threads.h"
#include "engine/bad_values.h"
#include "engine/checks.h"
#include "engine/cross_validation.h"
#include "engine/hardware.h"
#include "engine/run_control.h"
#include "engine/weighted_rows.h"
#include "scale/shared_backend.h"
#include "solver/costs.h"
#include "solver/solvers.h"
#include "stats/inference.h"
#include "table/model_check.h"

namespace fastlogit {
namespace {

void require_labels_for(Loss loss, const Dataset& data) {
  if (data.all_rows() == 0 || (data.labels == nullptr && data.x.rows > 0))
    throw InputError(data.source + ": training needs labels");
  if ((loss == Loss::logistic) == data.classes.empty()) {
    throw InputError(
        std::format("{}: its labels were not read for the {} loss", data.source, name_of(loss)));
  }
}

std::vector<double> starting_point(const Dataset& data, const TrainOptions& options,
                                   const std::optional<Model>& resumed) {
  if (!options.start && !resumed && options.solver.method == Solver::automatic) return {};
  const auto start = resumed ? *resumed : options.start.value_or(Start::ones);

  std::vector<double> coefficients;
  if (const Model* model = std::get_if<Model>(&start)) {
    check_model(*model);
    if (model->features != data.features || model->classes != data.classes) {
      throw InputError(std::format(
          "--init: the model has features [{}] and classes [{}], but the data has [{}] and [{}]",
          quote_list(model->features), quote_list(model->classes), quote_list(data.features),
          quote_list(data.classes)));
    }
    coefficients = flat_coefficients(*model);
  } else {
    coefficients.assign((data.x.columns + 1) * models_for(data.classes),
                        std::get<Start>(start) == Start::ones ? 1 : 0);
  }
  for (Index at = data.x.columns; at < std::ssize(coefficients) && !options.fit_intercept;
       at += data.x.columns + 1)
    coefficients[at] = 0;
  return coefficients;
}

/// Only differences between the classes of a softmax count. Without a penalty the first class is
/// made the baseline. A penalty settles the weights, and the intercepts are then made to sum to 0.
void fix_class_offsets(std::vector<double>& coefficients, Index classes, bool penalised) {
  const Index size = std::ssize(coefficients) / classes;
  for (Index j = penalised ? size - 1 : 0; j < size && classes > 1; ++j) {
    double sum = 0;
    for (Index k = 0; k < classes; ++k) sum += coefficients[k * size + j];
    const double offset = penalised ? sum / static_cast<double>(classes) : coefficients[j];
    for (Index k = 0; k < classes; ++k) coefficients[k * size + j] -= offset;
  }
}

std::string explain_separation(const std::vector<std::string>& features) {
  return (features.empty() ? "a boundary separates the classes completely"
                           : "some rows are told apart perfectly by " + quote_list(features)) +
         ", so no finite weights are best; add a penalty, such as -C 1";
}

Job job_of(const TrainOptions& options, Index classes, Shard neighbours) {
  // A cross-validation takes about four times the passes, and about four models double a pass's
  // time.
  const Index folds = options.cross_validation.folds;
  const auto models = static_cast<double>(classes * std::max<Index>(folds, 1));
  const double effort = (folds > 0 ? 4 : 1) * std::max(1.0, models / 4);
  return {effort * expected_passes(options.solver), options.solver.method == Solver::sgd,
          static_cast<int>(neighbours.index)};
}

/// The weakest penalty that the fit names. It is infinite if there is none.
double find_max_c(const TrainOptions& options) {
  const std::vector<double>& grid = options.cross_validation.grid;
  return grid.empty() ? penalty_of(options).c : std::ranges::max(grid);
}

class Training {
 public:
  Training(const Dataset& data, const TrainOptions& options)
      : data_(data),
        options_(options),
        classes_(models_for(data.classes)),
        penalty_(penalty_of(options)),
        supervisor_(data, options,
                    [this](std::vector<double> flat) { return model_of(std::move(flat)); }) {}

  TrainResult run(const ProgressCallback& progress) {
    std::vector<double> start = starting_point(data_, options_, supervisor_.start);
    if (!start.empty()) supervisor_.watch->offer(NAN, [&] { return start; });
    open();

    const Stopwatch clock;
    const Watch::Kept kept = supervisor_.watch->keep(
        "training", [&](Archive& archive) { archive(columns_, history_, validation_); });
    if (!kept.restored) columns_ = opened_.backend->summarise_columns();
    require_usable_columns(data_, columns_, find_max_c(options_));
    FitRequest request{.backend = *opened_.backend,
                       .columns = columns_,
                       .objective = {.loss = options_.loss,
                                     .fit_intercept = options_.fit_intercept,
                                     .classes = classes_},
                       .options = options_.solver,
                       .start = std::move(start),
                       .progress = progress,
                       .clock = clock,
                       .watch = supervisor_.watch};

    const std::optional<Fit> whole = fit_unless_stopped(request);
    const Fit fit = whole ? *whole : supervisor_.stopped_fit();
    TrainResult result{.summary = summary_of(fit)};
    result.summary.seconds = {data_.load_seconds, opened_.upload_seconds, clock.seconds()};
    if (fit.status != Status::diverged) {
      Model& model = result.model.emplace(model_of(fit.coefficients));
      model.interrupted = fit.status == Status::interrupted;
      supervisor_.finish(model);
    }
    if (result.model && whole) examine(request, fit, result);
    result.summary.seconds.total = data_.load_seconds + whole_.seconds();
    return result;
  }

 private:
  void open() {
    if (options_.cross_validation.folds > 0) folds_.emplace(data_, options_);
    problem_ = {data_.x, data_.labels, data_.weights, folds_ ? folds_->of_row.get() : nullptr};
    if (data_.x.rows > 0) {
      opened_ = open_backend(problem_, options_.machine,
                             job_of(options_, classes_, data_.cluster.on_machine()));
    }
    opened_.backend = share_backend(std::move(opened_.backend), data_.x, data_.cluster);
    opened_.streamed = data_.cluster.any(opened_.streamed);
    adopt_first_device(opened_, data_.cluster);
  }

  std::optional<Fit> fit_unless_stopped(FitRequest& request) {
    try {
      if (folds_) {
        cross_validate(request, *folds_, options_, validation_);
        penalty_.c = validation_.best_c();
        request.start = validation_.start;
      }
      if (options_.cross_validation.paths_only)
        return Fit{.status = Status::steps_done,
                   .coefficients = request.start,
                   .objective = NAN,
                   .passes = validation_.passes};
      request.objective = penalised(request.objective, penalty_);
      request.history = options_.keep_history ? &history_ : nullptr;
      request.standard_errors = options_.statistics;
      Fit fit = solve(request);
      fit.passes += validation_.passes;
      return fit;
    } catch (const Watch::Stopped&) {
      Watch::Best& best = supervisor_.watch->best;
      if (best.coefficients.empty()) best.coefficients.resize((data_.x.columns + 1) * classes_);
      if (std::isnan(best.objective) && !validation_.start.empty()) {
        best.coefficients = validation_.start;
        penalty_.c = validation_.best_c();
      }
      return std::nullopt;
    }
  }

  [[nodiscard]] Model model_of(std::vector<double> coefficients) const {
    fix_class_offsets(coefficients, classes_, !penalty_.is_none());
    Model model{.loss = options_.loss,
                .classes = data_.classes,
                .features = data_.features,
                .table = data_.table};
    set_coefficients(model, coefficients);
    return model;
  }

  [[nodiscard]] std::vector<std::string> names_at(const std::vector<Index>& positions) const {
    return {std::from_range,
            positions | std::views::transform([&](Index j) { return data_.features[j]; })};
  }

  [[nodiscard]] TrainSummary summary_of(const Fit& fit) const {
    return {.status = fit.status,
            .message = fit.status == Status::separable
                           ? explain_separation(names_at(fit.separating))
                           : fit.message,
            .solver = options_.solver.method,
            .curvature = fit.curvature,
            .penalty = penalty_,
            .step = fit.step,
            .objective = fit.objective,
            .gap = fit.gap,
            .iterations = fit.iterations,
            .passes = fit.passes + 1,  // With the columns' summary.
            .rows = data_.all_rows(),
            .device = opened_.device,
            .device_reason = opened_.reason,
            .streamed = opened_.streamed,
            .ranks = data_.cluster.rank().count,
            .precision = data_.x.precision,
            .constant = names_at(fit.constant),
            .redundant = names_at(fit.redundant),
            .separating = names_at(fit.separating),
            .cross_validation = validation_.scores,
            .history = history_.points()};
  }

  void examine(const FitRequest& request, const Fit& fit, TrainResult& result) const {
    const Model& model = result.model.value();
    if (options_.statistics) {
      result.summary.statistics =
          infer(model, {fit.objective, fit.null_loss, fit.weight, options_.fit_intercept,
                        fit.unit_errors, fit.notes});
    }
    const CheckOptions& checks = options_.checks;
    if (checks.verify)
      result.summary.checks.push_back(
          check_with_reference(problem_, request, flat_coefficients(model), fit.objective));
    if (checks.expect) result.summary.checks.push_back(compare_models(model, checks, request));
  }

  const Dataset& data_;
  const TrainOptions& options_;
  Stopwatch whole_;
  Index classes_;
  Penalty penalty_;
  Supervisor supervisor_;
  std::optional<Folds> folds_;
  Problem problem_;
  OpenBackend opened_;
  std::vector<ColumnSummary> columns_;
  History history_;
  CrossValidation validation_;
};

/// Whether anything but a back end will read the rows.
bool needs_host_rows(const Dataset& data, const TrainOptions& options) {
  return options.checks.verify || options.control.save || options.control.resume ||
         !can_use(data.x, options.machine);
}

}  // namespace

bool TrainSummary::checks_passed() const {
  return std::ranges::all_of(checks, [](const auto& check) { return check.passed; });
}

bool can_give_statistics(const Dataset& data, const TrainOptions& options) {
  return options.solver.method == Solver::automatic && penalty_of(options).is_none() &&
         Costs::allows_hessian(data.x.columns, models_for(data.classes));
}

TrainResult train(const Dataset& data, const TrainOptions& options,
                  const ProgressCallback& progress) {
  if (data.x.gpu && needs_host_rows(data, options)) return train(on_host(data), options, progress);
  const Index neighbours = data.cluster.on_machine().count;
  const ThreadLimit threads(options.machine.threads || neighbours == 1
                                ? options.machine.threads
                                : default_threads(neighbours));
  TrainResult result;
  data.cluster.run([&] {
    validate(options, data.cluster);
    require_labels_for(options.loss, data);
    if (options.statistics && !can_give_statistics(data, options)) {
      throw InputError(std::format("--stats: the limits are {} features × classes, and 100 classes",
                                   Costs::kWidestDense));
    }
    if (options.checks.expect) check_model(*options.checks.expect);
    naming_bad_values(data, [&] {
      const std::optional<Dataset> weighted = with_final_weights(data, options);
      result = Training(weighted ? *weighted : data, options).run(progress);
    });
  });
  return result;
}

}  // namespace fastlogit
