#include "report/pictures.h"

#include <algorithm>
#include <format>

namespace fastlogit {
namespace {

Axis unit_axis(std::string label) { return {std::move(label), false, {{0, 1}}}; }

Series diagonal() { return {"", {{0, 0}, {1, 1}}, Mark::line, -1, true}; }

}  // namespace

Panel history_panel(const TrainSummary& summary) {
  const auto& history = summary.history;
  const auto [least, most] = std::minmax_element(
      history.begin(), history.end(), [](auto a, auto b) { return a.second < b.second; });
  const bool wide = !history.empty() && least->second > 0 && most->second > 100 * least->second;
  return {"Convergence",
          {{"", history, history.size() > 40 ? Mark::line : Mark::line_and_dots, -1}},
          {.label = summary.solver == Solver::sgd ? "epoch" : "iteration", .whole = true},
          {summary.penalty.is_none() ? "loss" : "loss plus penalty", wide}};
}

Panel folds_panel(const TrainSummary& summary, bool squared) {
  Series means{"mean", {}, Mark::line_and_dots, 0};
  Series spreads{"± deviation", {}, Mark::spans, -1};
  Series best{"chosen", {}, Mark::dots, 1};
  for (const FoldScore& score : summary.cross_validation) {
    means.points.emplace_back(score.c, score.mean);
    if (score.c == summary.penalty.c) best.points = {means.points.back()};
    spreads.points.insert(spreads.points.end(), {{score.c, score.mean - score.deviation},
                                                 {score.c, score.mean + score.deviation}});
  }
  return {"Cross-validation",
          {spreads, means, best},
          {"C", true},
          {squared ? "held-out squared error" : "held-out log loss"}};
}

Panel intervals_panel(const Statistics& statistics) {
  constexpr std::size_t kMostTerms = 20;
  Series spans{"", {}, Mark::spans, 0};
  Series estimates{"", {}, Mark::dots, 0};
  Panel panel{.title = "Estimates with 95% intervals", .x = {"estimate"}};
  for (const Term& term : statistics.terms) {
    if (!term.uncertainty || term.name == "(intercept)") continue;
    if (panel.y.names.size() == kMostTerms) {
      panel.note = std::format("The first {} terms that have one.", kMostTerms);
      break;
    }
    const auto row = static_cast<double>(panel.y.names.size());
    panel.y.names.push_back(term.of_class.empty() ? term.name : term.of_class + ": " + term.name);
    spans.points.insert(spans.points.end(),
                        {{term.uncertainty->low, row}, {term.uncertainty->high, row}});
    estimates.points.emplace_back(term.estimate, row);
  }
  const Series zero{
      "", {{0, -0.5}, {0, static_cast<double>(panel.y.names.size()) - 0.5}}, Mark::line, -1, true};
  panel.series = {zero, spans, estimates};
  return panel;
}

Panel roc_panel(const Metrics& metrics) {
  constexpr int kMostClasses = 14;
  Panel panel{
      "ROC", {diagonal()}, unit_axis("false positive rate"), unit_axis("true positive rate")};
  if (metrics.by_class.empty()) panel.series.push_back({"", metrics.overall.roc, Mark::line, 0});
  for (int k = 0; k < std::min<Index>(std::ssize(metrics.by_class), kMostClasses); ++k) {
    panel.series.push_back(
        {metrics.classes[k], metrics.by_class[k].roc, Mark::line, k, k >= kMostClasses / 2});
  }
  if (!metrics.overall.auc) panel.note = "Undefined: the rows are all of one class.";
  if (std::ssize(metrics.by_class) > kMostClasses)
    panel.note = std::format("The first {} classes.", kMostClasses);
  return panel;
}

Panel calibration_panel(const Metrics& metrics) {
  const bool two = metrics.by_class.empty();
  return {"Calibration",
          {diagonal(), {"", metrics.calibration, Mark::line_and_dots, 0}},
          unit_axis(two ? "probability of " + metrics.classes[1]
                        : "probability of the predicted class"),
          unit_axis("share of rows that were that class"),
          "Rows are grouped in tenths of the probability."};
}

}  // namespace fastlogit
