#include <algorithm>
#include <format>

#include "core/names.h"
#include "report/tables.h"

namespace fastlogit {
namespace {

void append(const std::vector<TextTable>& tables, std::string& text) {
  for (const TextTable& table : tables) {
    if (table.rows.empty()) continue;
    if (!text.empty()) text += '\n';
    text += align_columns(table.rows, table.alignment);
  }
}

}  // namespace

std::string training_text(const TrainingRun& run) {
  constexpr std::size_t kMostWeights = 40;
  std::string text;
  append({summary_table(run), folds_table(run)}, text);
  append(model_tables(run.result, kMostWeights), text);
  if (run.validation) append(metrics_tables(*run.validation), text);
  return text;
}

std::string dataset_text(const Dataset& data) {
  return align_columns(dataset_table(data, data.x.rows).rows);
}

std::string tables_text(const std::vector<TextTable>& tables) {
  std::string text;
  append(tables, text);
  return text;
}

std::string metrics_text(const Measured& measured) { return tables_text(metrics_tables(measured)); }

std::string progress_text(const Progress& progress) {
  std::string text = std::format("iteration {}", progress.iteration);
  if (progress.objective) text += std::format(", objective {:.10g}", *progress.objective);
  if (progress.gap) text += std::format(", gap {:.1e}", *progress.gap);
  return text + std::format(", {:.1f} s", progress.seconds);
}

std::string devices_text(const std::vector<DeviceInfo>& devices) {
  TextRows rows;
  for (const DeviceInfo& info : devices) {
    rows.push_back({info.available ? info.device.name() : "cuda",
                    (info.available ? "" : "not available: ") + info.description});
  }
  return align_columns(rows);
}

std::string verify_text(const VerifyReport& report) {
  TextRows rows = {{"back end", "precision", "check", "found", "limit", "result"}};
  for (const VerifyRow& row : report.rows) {
    rows.push_back({row.backend, name_of(row.precision), row.check,
                    std::format("{:.3g}", row.found), std::format("{:g}", row.limit),
                    row.passed() ? "ok" : "MISMATCH"});
  }
  const auto passed =
      std::ranges::count_if(report.rows, [](const VerifyRow& row) { return row.passed(); });
  return std::format("{}\n{}\n{} of {} checks passed\n", devices_text(report.devices),
                     align_columns(rows, "lllrrl"), passed, report.rows.size());
}

}  // namespace fastlogit
