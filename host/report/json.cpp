#include <cmath>
#include <nlohmann/json.hpp>

#include "core/names.h"
#include "report/report.h"

namespace fastlogit {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// ASCII only, so that no control character reaches a terminal. A number that is not finite is
/// null.
std::string dump(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace) + "\n";
}

Json reading_json(const Dataset& data) {
  const Reading& reading = data.reading;
  Json json = {{"unlabelled_rows", reading.unlabelled_rows},
               {"incomplete_rows", reading.incomplete_rows},
               {"weightless_rows", reading.weightless_rows}};
  for (const char* list : {"categories", "filled", "left_out"}) json[list] = Json::array();
  for (const InputColumn& input : data.table.inputs) {
    if (input.is_category())
      json["categories"].push_back({{"column", input.name}, {"levels", input.levels.size()}});
  }
  for (const auto& [column, cells] : reading.filled)
    json["filled"].push_back({{"column", column}, {"cells", cells}});
  for (const auto& [column, reason] : reading.left_out)
    json["left_out"].push_back({{"column", column}, {"reason", reason}});
  return json;
}

Json json_of(const ClassMetrics& own) {
  return {{"precision", or_null(own.precision)},
          {"recall", or_null(own.recall)},
          {"f1", or_null(own.f1)},
          {"auc", or_null(own.auc)},
          {"average_precision", or_null(own.average_precision)}};
}

Json json_of(const Metrics& metrics) {
  Json json = {{"rows", metrics.rows}, {"weight", metrics.weight}};
  if (metrics.classes.empty()) {
    json.update({{"rmse", or_null(metrics.rmse)}, {"r2", or_null(metrics.r_squared)}});
    return json;
  }
  json.update({{"log_loss", or_null(metrics.log_loss)}, {"accuracy", or_null(metrics.accuracy)}});
  json.update(json_of(metrics.overall));
  json.update({{"brier", or_null(metrics.brier)},
               {"classes", metrics.classes},
               {"confusion", metrics.confusion}});
  for (std::size_t k = 0; k < metrics.by_class.size(); ++k) {
    json["by_class"].push_back(
        {{"class", metrics.classes[k]}, {"support", metrics.by_class[k].support}});
    json["by_class"].back().update(json_of(metrics.by_class[k]));
  }
  return json;
}

Json json_of(const Statistics& statistics, bool squared) {
  Json json = {{"log_likelihood", statistics.log_likelihood},
               {"deviance", statistics.deviance},
               {"null_deviance", statistics.null_deviance},
               {"aic", statistics.aic},
               {"bic", statistics.bic}};
  if (squared)
    json.update({{"residual_deviation", or_null(statistics.residual_deviation)},
                 {"r2", or_null(statistics.r_squared)}});
  for (const Term& term : statistics.terms) {
    const auto part = [&](double Uncertainty::* member) {
      return term.uncertainty ? Json(*term.uncertainty.*member) : Json();
    };
    Json entry = {{"name", term.name},
                  {"estimate", term.estimate},
                  {"standard_error", part(&Uncertainty::standard_error)},
                  {"z", part(&Uncertainty::z)},
                  {"p", part(&Uncertainty::p)},
                  {"low", part(&Uncertainty::low)},
                  {"high", part(&Uncertainty::high)}};
    if (!squared) entry["odds_ratio"] = term.uncertainty ? Json(std::exp(term.estimate)) : Json();
    if (!term.of_class.empty()) entry["class"] = term.of_class;
    if (!term.note.empty()) entry["note"] = term.note;
    json["terms"].push_back(std::move(entry));
  }
  return json;
}

}  // namespace

std::string event_json(std::string_view kind, const EventFields& fields) {
  Json json = {{"event", kind}};
  for (const auto& [name, value] : fields)
    json[name] = std::visit([](const auto& held) { return Json(held); }, value);
  return dump(json, -1);
}

std::string statistics_json(const TrainResult& result) {
  return dump(
      json_of(result.summary.statistics.value(), result.model.value().loss == Loss::squared));
}

std::string metrics_json(const Metrics& metrics) { return dump(json_of(metrics)); }

std::string training_json(const TrainingRun& run) {
  const Dataset& data = run.data;
  const TrainResult& result = run.result;
  const TrainSummary& summary = result.summary;
  const double l1_ratio = summary.penalty.l1_ratio;
  const auto timing = [&](double seconds) {
    return summary.device.emulated ? Json() : Json(seconds);
  };
  Json json = {{"status", name_of(summary.status)},
               {"message", summary.message},
               {"objective", summary.objective},
               {"gap", or_null(summary.gap)},
               {"iterations", summary.iterations},
               {"passes", summary.passes},
               {"rows", summary.rows},
               {"solver", name_of(summary.solver)},
               {"curvature", summary.curvature},
               {"step", or_null(summary.step)},
               {"penalty", summary.penalty.is_none() ? "none"
                           : l1_ratio == 0           ? "l2"
                           : l1_ratio == 1           ? "l1"
                                                     : "elasticnet"},
               {"l1_ratio", l1_ratio},
               {"C", summary.penalty.c},
               {"device", summary.device.device.name()},
               {"device_description", summary.device.description},
               {"device_reason", summary.device_reason},
               {"emulated", summary.device.emulated},
               {"streamed", summary.streamed},
               {"ranks", summary.ranks},
               {"precision", name_of(summary.precision)},
               {"seconds",
                {{"load", timing(summary.seconds.load)},
                 {"upload", timing(summary.seconds.upload)},
                 {"fit", timing(summary.seconds.fit)},
                 {"total", timing(summary.seconds.total)}}},
               {"label", data.label},
               {"classes", result.model ? result.model->classes : data.classes},
               {"features", data.features},
               {"coefficients", result.model ? Json(result.model->coefficients) : Json()},
               {"intercepts", result.model ? Json(result.model->intercepts) : Json()},
               {"constant", summary.constant},
               {"redundant", summary.redundant},
               {"separating", summary.separating},
               {"reading", reading_json(data)},
               {"notes", data.reading.notes},
               {"checks", Json::object()}};
  if (summary.statistics) json.update(json_of(*summary.statistics, data.classes.empty()));
  if (run.validation) json["validation"] = json_of(run.validation->metrics);
  for (const FoldScore& score : summary.cross_validation) {
    json["cv"].push_back({{"C", score.c},
                          {data.classes.empty() ? "squared_error" : "log_loss", score.mean},
                          {"deviation", score.deviation},
                          {"folds", score.losses},
                          {"converged", score.converged}});
  }
  for (const CheckResult& check : summary.checks) {
    json["checks"][check.name] = {
        {"passed", check.passed}, {"worst", check.worst}, {"differences", check.differences}};
  }
  return dump(json);
}

std::string bench_json(const BenchReport& report) {
  Json json = {
      {"precision", name_of(report.precision)}, {"steps", report.steps}, {"notes", report.notes}};
  for (const char* list : {"devices", "ceilings", "results", "crossovers"})
    json[list] = Json::array();
  for (const DeviceInfo& info : report.devices) {
    json["devices"].push_back({{"device", info.device.name()},
                               {"available", info.available},
                               {"emulated", info.emulated},
                               {"description", info.description}});
  }
  for (const BenchCeiling& ceiling : report.ceilings) {
    json["ceilings"].push_back(
        {{"name", ceiling.name}, {"gb_per_second", ceiling.bytes_per_second / 1e9}});
  }
  for (const BenchResult& result : report.results) {
    Json entry = {{"backend", result.backend},  {"device", result.device.name()},
                  {"rows", result.rows},        {"features", result.features},
                  {"passed", result.passed()},  {"checked_rows", result.checked_rows},
                  {"mismatch", result.mismatch}};
    if (const auto& times = result.times) {
      entry.update({{"pass_seconds", times->pass},
                    {"gb_per_second", times->bytes_per_second / 1e9},
                    {"ceiling_share", times->ceiling_share},
                    {"fixed_steps_seconds", times->fixed_steps},
                    {"solver_seconds", times->solver},
                    {"solver_passes", times->solver_passes},
                    {"upload_seconds", or_null(times->upload)},
                    {"solver_and_upload_seconds", times->solver + times->upload.value_or(0)},
                    {"speedup", or_null(times->speedup)},
                    {"speedup_with_upload", or_null(times->speedup_with_upload)}});
    }
    json["results"].push_back(entry);
  }
  for (const Crossover& crossover : report.crossovers) {
    json["crossovers"].push_back({{"features", crossover.features},
                                  {"rows", or_null(crossover.on_device)},
                                  {"rows_with_upload", or_null(crossover.with_upload)}});
  }
  return dump(json);
}

}  // namespace fastlogit
