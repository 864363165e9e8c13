// `bench` as a table and as a chart.

#include <algorithm>
#include <format>

#include "core/names.h"
#include "report/chart.h"
#include "report/columns.h"
#include "report/report.h"

namespace fastlogit {
namespace {

std::string figure(std::optional<double> value, double factor = 1) {
  if (!value) return "-";
  const double shown = *value * factor;
  return shown >= 100 ? std::format("{:.0f}", shown) : std::format("{:#.3g}", shown);
}

std::string results_table(const BenchReport& report) {
  const bool uploads = std::ranges::any_of(report.results, [](const BenchResult& result) {
    return result.times && result.times->upload;
  });
  TextRows rows = {{"rows", "features", "back end", "check", "pass ms", "GB/s", "% ceiling",
                    std::format("{} steps ms", report.steps), "solver ms", "passes", "speed-up"}};
  if (uploads) rows[0].insert(rows[0].end(), {"upload ms", "solver+upload ms", "speed-up"});
  for (const BenchResult& result : report.results) {
    auto& row = rows.emplace_back(
        std::vector<std::string>{std::to_string(result.rows), std::to_string(result.features),
                                 result.backend, result.passed() ? "ok" : "MISMATCH"});
    if (!result.times) continue;
    const BenchTimes& times = *result.times;
    row.insert(row.end(),
               {figure(times.pass, 1e3), figure(times.bytes_per_second, 1e-9),
                figure(times.ceiling_share, 100), figure(times.fixed_steps, 1e3),
                figure(times.solver, 1e3), figure(times.solver_passes), figure(times.speedup)});
    if (!times.upload) continue;
    row.insert(row.end(), {figure(times.upload, 1e3), figure(times.solver + *times.upload, 1e3),
                           figure(times.speedup_with_upload)});
  }
  return align_columns(rows, "rrllrrrrrrrrrr");
}

template <class Item>
Item& named(std::vector<Item>& items, std::string Item::* key, const std::string& name) {
  const auto found =
      std::ranges::find_if(items, [&](const Item& item) { return item.*key == name; });
  return found != items.end() ? *found : items.emplace_back(Item{name});
}

}  // namespace

std::string bench_text(const BenchReport& report) {
  std::string text = devices_text(report.devices) + '\n';
  for (const BenchCeiling& ceiling : report.ceilings) {
    text +=
        std::format("ceiling: {}, {} GB/s\n", ceiling.name, figure(ceiling.bytes_per_second, 1e-9));
  }
  text += std::format(
      "\n{}\nThe data is {}. Speed-up is the default solver's, over the CPU on all threads.\n"
      "Data that fits in cache can pass 100% of the ceiling.\n",
      results_table(report), name_of(report.precision));
  const auto from = [](std::optional<Index> rows) {
    return rows ? std::format("from {} rows", *rows) : "at no size measured";
  };
  for (const Crossover& crossover : report.crossovers) {
    text += std::format("At {} features the GPU wins {}, and with the upload {}.\n",
                        crossover.features, from(crossover.on_device), from(crossover.with_upload));
  }
  for (const std::string& note : report.notes) text += align_columns({{"note: " + note}});
  return text;
}

std::string bench_svg(const BenchReport& report) {
  Chart chart{.title = std::format("Time to the optimum, {}", name_of(report.precision)),
              .same_axes = true};
  for (const BenchResult& result : report.results) {
    if (!result.times) continue;
    Panel& panel = named(chart.panels, &Panel::title, std::format("{} features", result.features));
    panel.x = {"rows", true};
    panel.y = {"milliseconds", true};
    const auto rows = static_cast<double>(result.rows);
    named(panel.series, &Series::name, result.backend)
        .points.emplace_back(rows, 1e3 * result.times->solver);
    if (!result.times->upload) continue;
    Series& whole = named(panel.series, &Series::name, result.backend + ", with upload");
    whole.dashed = true;
    whole.points.emplace_back(rows, 1e3 * (result.times->solver + *result.times->upload));
  }
  return chart.svg();
}

}  // namespace fastlogit
