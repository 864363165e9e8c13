// Results as text for people and as JSON or CSV for programs.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "fastlogit/fastlogit.h"
#include "report/chart.h"

namespace fastlogit {

struct Measured {
  std::string on;  ///< Which rows.
  Metrics metrics;
};

struct TrainingRun {
  const Dataset& data;
  const TrainResult& result;
  std::optional<Measured> validation;
};

std::string training_text(const TrainingRun& run);
/// What was read.
std::string dataset_text(const Dataset& data);
std::string training_json(const TrainingRun& run);
/// The scatter beside the loss by iteration.
std::string training_svg(const TrainingRun& run, const Panel& scatter);
std::string training_page(const TrainingRun& run, const Measured& measured, const Panel& scatter);
std::string metrics_text(const Measured& measured);
std::string statistics_json(const TrainResult& result);
std::string metrics_json(const Metrics& metrics);
std::string progress_text(const Progress& progress);

using EventFields = std::vector<std::pair<const char*, std::variant<std::string, double, Index>>>;
/// One line.
std::string event_json(std::string_view kind, const EventFields& fields);

std::string devices_text(const std::vector<DeviceInfo>& devices);
std::string verify_text(const VerifyReport& report);

std::string bench_text(const BenchReport& report);
std::string bench_json(const BenchReport& report);
std::string bench_svg(const BenchReport& report);

class PredictionCsv {
 public:
  explicit PredictionCsv(const Model& model);
  [[nodiscard]] std::string header(const Batch& batch) const;
  [[nodiscard]] std::string rows(const Batch& batch, const Predictions& predictions) const;

 private:
  std::string columns_;
  std::vector<std::string> classes_;
};

}  // namespace fastlogit
