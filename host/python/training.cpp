#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "core/names.h"
#include "core/stopwatch.h"
#include "core/threads.h"
#include "python/arrays.h"
#include "report/tables.h"
#include "table/model_check.h"

namespace fastlogit::python {
namespace {

/// Python runs its signal handlers only when asked. Taking the GIL can mean a wait of 5 ms, so it
/// is not asked at every short pass.
std::function<bool()> raise_pending_signals() {
  return [since = Stopwatch()]() mutable {
    if (since.seconds() < 0.05) return false;
    const nb::gil_scoped_acquire lock;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    since = {};
    return false;
  };
}

TrainOptions options_from(const nb::dict& given, const Dataset& data) {
  const auto take = [&]<class T>(const char* key, T& target) {
    if (given.contains(key)) target = nb::cast<T>(given[key]);
  };
  TrainOptions options{.penalty = Penalty(), .control = {.stop = raise_pending_signals()}};
  take("c", options.penalty->c);
  take("l1_ratio", options.penalty->l1_ratio);
  take("fit_intercept", options.fit_intercept);
  take("tolerance", options.solver.tolerance);
  take("max_iterations", options.solver.max_iterations);
  options.solver.max_passes = INT32_MAX;
  take("threads", options.machine.threads);
  options.machine.device = Device::parse(nb::cast<std::string>(given["device"]));
  take("balanced", options.class_weights.balanced);
  take("class_factors", options.class_weights.factors);
  take("statistics", options.statistics);
  options.statistics = options.statistics && can_give_statistics(data, options);

  if (given.contains("start")) {
    Model start{.classes = data.classes, .features = data.features, .table = data.table};
    const auto flat = nb::cast<InArray<double>>(given["start"]);
    if (static_cast<Index>(flat.size()) != models_for(data.classes) * (data.x.columns + 1))
      throw InputError(
          "warm_start needs the same numbers of features and of classes as the last fit");
    set_coefficients(start, span_of(flat));
    options.start = std::move(start);
  }
  if (given.contains("fold_of_row")) {
    const auto folds = nb::cast<InArray<std::int16_t>>(given["fold_of_row"]);
    options.cross_validation = {nb::cast<Index>(given["folds"]),
                                nb::cast<std::vector<double>>(given["grid"]),
                                {folds.data(), folds.data() + folds.size()},
                                true};
  }
  return options;
}

TrainResult train_unlocked(const Dataset& data, const nb::dict& given,
                           const std::function<void(std::string)>& show) {
  const TrainOptions options = options_from(given, data);
  const nb::gil_scoped_release unlocked;
  return train(data, options, [&](const Progress& progress) {
    if (show) show(progress_text(progress));
  });
}

/// The table as the program prints it, and its figures as the program's JSON.
std::optional<std::pair<std::string, std::string>> statistics_of(
    const TrainResult& trained, const std::vector<std::string>& features,
    const std::vector<std::string>& classes) {
  if (!trained.summary.statistics) return std::nullopt;
  TrainResult result = trained;
  Model& model = result.model.value();
  std::vector<Term>& terms = result.summary.statistics.value().terms;
  const std::size_t each = terms.size() / (classes.size() - 1);
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const std::size_t from_end = each - k % each;
    if (from_end <= features.size()) terms[k].name = features[features.size() - from_end];
    if (classes.size() > 2) terms[k].of_class = classes[1 + k / each];
  }
  model.classes = classes;
  return std::pair(tables_text(model_tables(result, 0)), statistics_json(result));
}

}  // namespace

void bind_training(nb::module_& module) {
  const auto unlocked = nb::call_guard<nb::gil_scoped_release>();
  nb::class_<Dataset>(module, "Dataset")
      .def(
          "__init__",
          [](Dataset* data, const PythonMatrix& x, const AnyArray& labels,
             std::optional<int> threads) {
            const ThreadLimit limit(threads);
            Dataset rows = Dataset::borrow(x.view);
            rows.source = "X";
            rows.set_classes(view_of(labels));
            new (data) Dataset(std::move(rows));
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::keep_alive<1, 2>(), unlocked)
      .def(
          "weighted",
          [](Dataset data, const AnyArray& weights, std::optional<int> threads) {
            const ThreadLimit limit(threads);
            data.set_weights(view_of(weights));
            return data;
          },
          nb::arg(), nb::arg().none(), nb::keep_alive<0, 1>(), unlocked)
      .def_ro("classes", &Dataset::classes)
      .def("train", train_unlocked, nb::arg(), nb::arg().none());

  nb::class_<FoldScore>(module, "FoldScore")
      .def_ro("converged", &FoldScore::converged)
      .def_ro("iterations", &FoldScore::iterations)
      .def_prop_ro(
          "models", [](const FoldScore& score) { return to_numpy(score.models); },
          nb::rv_policy::automatic);

  nb::class_<TrainResult>(module, "TrainResult")
      .def_prop_ro("status",
                   [](const TrainResult& result) { return name_of(result.summary.status); })
      .def_prop_ro("gap", [](const TrainResult& result) { return result.summary.gap; })
      .def_prop_ro("iterations",
                   [](const TrainResult& result) { return result.summary.iterations; })
      .def_prop_ro("passes", [](const TrainResult& result) { return result.summary.passes; })
      .def_prop_ro("upload_seconds",
                   [](const TrainResult& result) { return result.summary.seconds.upload; })
      .def_prop_ro("device",
                   [](const TrainResult& result) { return result.summary.device.device.name(); })
      .def_prop_ro("path",
                   [](const TrainResult& result) { return result.summary.cross_validation; })
      .def_prop_ro("classes",
                   [](const TrainResult& result) { return result.model.value().classes; })
      .def_prop_ro(
          "models",
          [](const TrainResult& result) {
            return to_numpy(flat_coefficients(result.model.value()));
          },
          nb::rv_policy::automatic)
      .def("statistics", statistics_of);
}

}  // namespace fastlogit::python
