#include <algorithm>
#include <cmath>
#include <format>

#include "core/names.h"
#include "core/number_text.h"
#include "core/text.h"
#include "report/tables.h"

namespace fastlogit {
namespace {

TextTable weights_table(const Model& model, std::size_t most) {
  const std::size_t classes = std::min<std::size_t>(model.intercepts.size(), 10);
  TextRows rows;
  const auto add = [&](const std::string& name, const auto& cell) {
    rows.push_back({name});
    for (std::size_t k = 0; k < classes; ++k) rows.back().push_back(cell(k));
    if (classes < model.intercepts.size()) rows.back().emplace_back("…");
  };
  const auto number = [&](double value) {
    return std::format("{: .{}g}", value, classes > 3 ? 4 : 10);
  };
  if (classes > 1) add("", [&](std::size_t k) { return ' ' + model.classes[k]; });
  add("(intercept)", [&](std::size_t k) { return number(model.intercepts[k]); });
  for (std::size_t j = 0; j < std::min(most, model.features.size()); ++j) {
    add(model.features[j], [&](std::size_t k) { return number(model.coefficients[k][j]); });
  }
  if (model.features.size() > most) {
    rows.push_back({"…", std::format(" and {} more", model.features.size() - most)});
  }
  return {rows, "l", classes > 1};
}

TextTable terms_table(const Model& model, const Statistics& statistics) {
  const bool squared = model.loss == Loss::squared;
  const bool softmax = model.classes.size() > 2;
  const auto number = [](double value) { return std::format("{:#.7g}", value); };
  TextTable table{{{"term", "estimate", "std. error", squared ? "t" : "z", "p", "95% from", "to"}},
                  softmax ? "llr" : "lr",
                  true};
  if (!squared) table.rows[0].emplace_back("odds ratio");
  if (softmax) table.rows[0].insert(table.rows[0].begin(), "against " + model.classes[0]);
  for (const Term& term : statistics.terms) {
    std::vector<std::string>& row = table.rows.emplace_back();
    if (softmax) row.push_back(term.of_class);
    row.insert(row.end(), {term.name, number(term.estimate)});
    if (const auto& test = term.uncertainty) {
      row.insert(row.end(),
                 {number(test->standard_error), std::format("{:.3f}", test->z),
                  test->p < 1e-300 ? "<1e-300"
                  : test->p < 1e-4 ? std::format("{:.2e}", test->p)
                                   : std::format("{:.6f}", test->p),
                  std::format("{:#.5g}", test->low), std::format("{:#.5g}", test->high)});
      if (!squared) row.push_back(std::format("{:#.5g}", std::exp(term.estimate)));
    } else {
      row.push_back(term.note);
    }
  }
  return table;
}

TextTable likelihood_table(const Statistics& statistics) {
  TextTable table;
  const auto add = [&](const char* name, std::optional<double> value) {
    if (value) table.rows.push_back({name, std::format("{:.10g}", *value)});
  };
  add("log-likelihood", statistics.log_likelihood);
  add("deviance", statistics.deviance);
  add("null deviance", statistics.null_deviance);
  add("AIC", statistics.aic);
  add("BIC", statistics.bic);
  add("residual deviation", statistics.residual_deviation);
  add("R²", statistics.r_squared);
  return table;
}

std::string penalty_text(const TrainResult& result) {
  const Penalty& penalty = result.summary.penalty;
  if (penalty.is_none())
    return result.summary.statistics ? "none, as standard errors need" : "none";
  std::string text = std::format("{}, C = {}",
                                 penalty.l1_ratio == 0 ? "L2"
                                 : penalty.l1_ratio == 1
                                     ? "L1"
                                     : std::format("elastic net, L1 ratio {}", penalty.l1_ratio),
                                 penalty.c);
  const auto& scores = result.summary.cross_validation;
  if (!scores.empty())
    text += std::format(", by {}-fold cross-validation", scores[0].losses.size());
  if (penalty.l1_ratio == 0 || !result.model) return text;
  Index zeros = 0;
  for (const auto& row : result.model->coefficients) zeros += std::ranges::count(row, 0.0);
  return text + std::format("; {} of {} weights are 0", zeros,
                            result.model->features.size() * result.model->intercepts.size());
}

std::string label_text(const Dataset& data) {
  if (data.classes.empty()) return data.label + ", by least squares";
  if (data.classes.size() > 2) {
    return std::format("{}: {} classes, {}", data.label, data.classes.size(),
                       quote_list(data.classes));
  }
  return std::format("{}: positive {}, negative {}", data.label, quote(data.classes[1]),
                     quote(data.classes[0]));
}

/// One row for each decision, with the kind named on the first.
void add_reading(const Dataset& data, TextRows& rows) {
  constexpr std::size_t kShown = 30;
  std::vector<std::string> lines;
  const auto flush = [&](const char* kind) {
    for (std::size_t k = 0; k < std::min(lines.size(), kShown); ++k)
      rows.push_back({k == 0 ? kind : "", lines[k]});
    if (lines.size() > kShown)
      rows.push_back({"", std::format("and {} more", lines.size() - kShown)});
    lines.clear();
  };
  const Reading& reading = data.reading;
  for (const auto& [count, why] : {std::pair(reading.unlabelled_rows, "no label"),
                                   std::pair(reading.incomplete_rows, "a missing value"),
                                   std::pair(reading.weightless_rows, "weight 0")}) {
    if (count > 0) lines.push_back(std::format("{} with {}", counted(count, "row"), why));
  }
  flush("dropped");
  if (data.holdout) rows.push_back({"held out", counted(data.holdout->x.rows, "row")});
  for (const InputColumn& input : data.table.inputs) {
    if (!input.is_category()) continue;
    lines.push_back(std::format("{}: {}{}{}", quote(input.name),
                                counted(std::ssize(input.levels), "level"),
                                input.marks_missing ? " and missing" : "",
                                input.baseline ? ", baseline " + quote(input.levels[0]) : ""));
  }
  flush("categories");
  for (const auto& [column, cells] : reading.filled) {
    lines.push_back(std::format("{}: {}, by the mean and an indicator", quote(column),
                                counted(cells, "missing value")));
  }
  flush("filled");
  for (const auto& [column, reason] : reading.left_out)
    lines.push_back(quote(column) + ": " + reason);
  flush("left out");
}

std::string seconds_text(const TrainSummary& summary) {
  if (summary.device.emulated) return "not timed under emulation";
  const Seconds& seconds = summary.seconds;
  return std::format("{:.3g} (load {:.3g}, {}fit {:.3g})", seconds.total, seconds.load,
                     seconds.upload > 0 ? std::format("upload {:.3g}, ", seconds.upload) : "",
                     seconds.fit);
}

}  // namespace

TextTable dataset_table(const Dataset& data, Index rows, const std::string& more) {
  TextTable table{
      {{"data", std::format("{}: {}, {}, {}{}{}", data.source, counted(rows, "row"),
                            counted(data.x.columns, "feature"), data.x.is_sparse() ? "sparse " : "",
                            name_of(data.x.precision), more)},
       {"label", label_text(data)}}};
  add_reading(data, table.rows);
  return table;
}

TextTable summary_table(const TrainingRun& run) {
  const TrainResult& result = run.result;
  const TrainSummary& summary = result.summary;
  const std::string spread = summary.ranks > 1 ? std::format(", on {} ranks", summary.ranks) : "";
  TextRows rows =
      dataset_table(run.data, summary.rows, (summary.streamed ? ", streamed" : "") + spread).rows;
  const TextRows fit = {
      {"penalty", penalty_text(result)},
      {"solver", name_of(summary.solver) +
                     (summary.curvature.empty() ? "" : ", " + summary.curvature) +
                     (summary.step ? std::format(", step {:.6g}", *summary.step) : "")},
      {"device",
       std::format("{} ({}){}{}", summary.device.device.name(), summary.device.description,
                   summary.device_reason.empty() ? "" : ": ", summary.device_reason)},
      {"status", std::format("{} after {} iterations and {:g} passes", name_of(summary.status),
                             summary.iterations, std::round(10 * summary.passes) / 10)},
      {"objective",
       (std::isnan(summary.objective) ? "not known" : std::format("{:.12g}", summary.objective)) +
           (summary.gap ? std::format(", estimated gap {:.1e}", *summary.gap) : "")},
      {"seconds", seconds_text(summary)}};
  rows.insert(rows.end(), fit.begin(), fit.end());
  for (const auto& [kind, features] :
       {std::pair("constant", summary.constant), std::pair("redundant", summary.redundant)}) {
    if (!features.empty()) rows.push_back({kind, quote_list(features) + ", given weight 0"});
  }
  for (const CheckResult& check : summary.checks) {
    rows.push_back({check.name, std::format("{}: the worst difference is {:.2g} times its limit",
                                            check.passed ? "passed" : "FAILED", check.worst)});
  }
  return {rows};
}

TextTable folds_table(const TrainingRun& run) {
  const Dataset& data = run.data;
  const TrainSummary& summary = run.result.summary;
  if (summary.cross_validation.empty()) return {};
  TextRows rows = {
      {"C", data.classes.empty() ? "held-out squared error" : "held-out log loss", "deviation"}};
  for (const FoldScore& score : summary.cross_validation) {
    rows.push_back({format_number(score.c), std::format("{:#.7g}", score.mean),
                    std::format("{:#.3g}", score.deviation),
                    std::string(score.c == summary.penalty.c ? "best " : "") +
                        (score.converged ? "" : "(not converged)")});
  }
  return {rows, "rrrl", true};
}

std::vector<TextTable> model_tables(const TrainResult& result, std::size_t most) {
  if (!result.model) return {};
  const auto& statistics = result.summary.statistics;
  if (!statistics) return {weights_table(*result.model, most)};
  return {terms_table(*result.model, *statistics), likelihood_table(*statistics)};
}

}  // namespace fastlogit
