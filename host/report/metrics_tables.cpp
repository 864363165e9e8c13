#include <format>

#include "core/text.h"
#include "report/tables.h"

namespace fastlogit {
namespace {

std::string metric_text(const std::optional<double>& value, const char* why_not = "") {
  return value ? std::format("{:#.6g}", *value) : std::string("undefined") + why_not;
}

TextTable classes_table(const Metrics& metrics) {
  TextTable table{
      {{"class", "rows", "precision", "recall", "F1", "ROC AUC", "average precision"}}, "lr", true};
  for (std::size_t k = 0; k < metrics.by_class.size(); ++k) {
    const ClassMetrics& own = metrics.by_class[k];
    table.rows.push_back({metrics.classes[k], std::format("{:.10g}", own.support),
                          metric_text(own.precision), metric_text(own.recall), metric_text(own.f1),
                          metric_text(own.auc), metric_text(own.average_precision)});
  }
  return table;
}

TextTable confusion_table(const Metrics& metrics) {
  constexpr std::size_t kMostClasses = 30;
  if (metrics.classes.size() > kMostClasses)
    return {{{"The confusion matrix is too large to show; --json has it."}}};
  TextTable table{{{"true \\ predicted"}}, "lr", true};
  for (std::size_t k = 0; k < metrics.classes.size(); ++k) {
    table.rows[0].push_back(metrics.classes[k]);
    table.rows.push_back({metrics.classes[k]});
    for (const double weight : metrics.confusion[k])
      table.rows.back().push_back(std::format("{:.10g}", weight));
  }
  return table;
}

}  // namespace

std::vector<TextTable> metrics_tables(const Measured& measured) {
  const Metrics& metrics = measured.metrics;
  TextTable figures{
      {{"measured on", std::format("{}: {}", measured.on, counted(metrics.rows, "row"))}}};
  TextRows& rows = figures.rows;
  if (metrics.weight != static_cast<double>(metrics.rows))
    rows[0][1] += std::format(" of weight {:.10g}", metrics.weight);
  if (metrics.classes.empty()) {
    rows.insert(rows.end(), {{"RMSE", metric_text(metrics.rmse)},
                             {"R²", metric_text(metrics.r_squared, ": every label is the same")}});
    return {figures};
  }
  const ClassMetrics& overall = metrics.overall;
  const bool two = metrics.by_class.empty();
  const std::string mean = two ? "" : "mean ";
  if (two) rows.push_back({"positive", quote(metrics.classes[1])});
  rows.insert(
      rows.end(),
      {{"log loss", metric_text(metrics.log_loss)},
       {"accuracy", metric_text(metrics.accuracy)},
       {mean + "precision", metric_text(overall.precision, ": no row is predicted positive")},
       {mean + "recall", metric_text(overall.recall, ": no row is positive")},
       {mean + "F1", metric_text(overall.f1, ": no row is positive, or predicted so")},
       {mean + "ROC AUC", metric_text(overall.auc, ": the rows are all of one class")},
       {mean + "average precision", metric_text(overall.average_precision, ": no row is positive")},
       {"Brier score", metric_text(metrics.brier)}});
  if (two) return {figures, confusion_table(metrics)};
  return {figures, classes_table(metrics), confusion_table(metrics)};
}

}  // namespace fastlogit
