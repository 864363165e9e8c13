// One HTML page that needs nothing else.

#include <format>

#include "report/pictures.h"
#include "report/tables.h"

namespace fastlogit {
namespace {

constexpr const char* kStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; background: white; max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; overflow-wrap: anywhere; }
h2 { font-size: 1.15rem; margin-top: 2rem; padding-bottom: .2rem; border-bottom: 1px solid #ccc; }
.parts { display: flex; flex-wrap: wrap; gap: 1rem 2rem; align-items: flex-start; }
.parts > * { max-width: 100%; overflow-x: auto; }
svg { height: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem .9rem .15rem 0; text-align: left; vertical-align: top; unicode-bidi: plaintext; }
th { font-weight: 600; }
thead th { border-bottom: 1px solid #999; }
.r { text-align: right; white-space: nowrap; }
)";

std::string html_of(const TextTable& table) {
  std::string html = "<div><table>\n";
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const bool header = table.has_header && i == 0;
    html += header ? "<thead><tr>" : "<tr>";
    for (std::size_t j = 0; j < table.rows[i].size(); ++j) {
      html += std::format("<{0}{1}>{2}</{0}>", header || j == 0 ? "th" : "td",
                          is_flush_right(table.alignment, j) ? " class=r" : "",
                          escape_markup(table.rows[i][j]));
    }
    html += header ? "</tr></thead>\n" : "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string section(const char* heading, const std::vector<TextTable>& tables,
                    const std::vector<Panel>& panels, const char* remark = nullptr) {
  std::string html = std::format("<h2>{}</h2>\n", heading);
  if (remark != nullptr) html += std::format("<p>{}</p>\n", remark);
  html += "<div class=parts>\n";
  for (const TextTable& table : tables) html += html_of(table);
  if (!tables.empty() && panels.size() > 1) html += "</div>\n<div class=parts>\n";
  for (const Panel& panel : panels) html += Chart{.panels = {panel}}.svg();
  return html + "</div>\n";
}

}  // namespace

std::string training_page(const TrainingRun& run, const Measured& measured, const Panel& scatter) {
  constexpr std::size_t kMostWeights = 500;
  const TrainSummary& summary = run.result.summary;
  const Metrics& metrics = measured.metrics;
  TextTable facts = summary_table(run);
  if (!summary.message.empty()) facts.rows.push_back({"warning", summary.message});
  std::string body = section("Summary", {facts}, {scatter, history_panel(summary)});

  std::vector<Panel> intervals;
  if (summary.statistics) intervals.push_back(intervals_panel(*summary.statistics));
  if (summary.statistics && intervals[0].y.names.empty()) intervals.clear();
  body += section("Coefficients", model_tables(run.result, kMostWeights), intervals,
                  summary.statistics ? nullptr
                                     : "Intervals hold only at the optimum of a fit with no "
                                       "penalty; <code>--stats</code> gives them.");
  body += section(
      "Quality", metrics_tables(measured),
      metrics.classes.empty() ? std::vector<Panel>()
                              : std::vector{roc_panel(metrics), calibration_panel(metrics)},
      run.validation ? nullptr
                     : "These are the training rows, which flatter a model. <code>--holdout</code> "
                       "or <code>--validation</code> gives a fair test.");
  if (!summary.cross_validation.empty()) {
    body += section("Cross-validation", {folds_table(run)},
                    {folds_panel(summary, metrics.classes.empty())});
  }
  return std::format(
      "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
      "'unsafe-inline'\">\n"
      "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
      "<title>{0}</title>\n<style>{1}</style>\n<h1>{0}</h1>\n{2}</html>\n",
      escape_markup(std::format("A model of {} from {}", run.data.label, run.data.source)), kStyle,
      body);
}

std::string training_svg(const TrainingRun& run, const Panel& scatter) {
  return Chart{.panels = {scatter, history_panel(run.result.summary)}}.svg();
}

}  // namespace fastlogit
