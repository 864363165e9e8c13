// What each command does once its arguments are parsed. Each returns the exit status.
#pragma once

#include <optional>
#include <string>

#include "report/report.h"
#include "report/scatter.h"

namespace fastlogit::cli {

inline constexpr int kDone = 0;
inline constexpr int kFailed = 1;
inline constexpr int kBadInput = 2;
inline constexpr int kNoOptimum = 3;

struct TrainCommand {
  Paths data;
  std::optional<std::string> output;
  std::optional<std::string> init;
  std::optional<std::string> expect;
  std::vector<double> strengths;  ///< From -C.
  std::optional<double> l1_ratio;
  std::optional<double> holdout;
  Paths validation;
  std::optional<double> threshold;
  std::optional<std::string> plot;
  std::optional<std::string> report;
  std::optional<std::string> checkpoint;
  PlotAxes axes;
  Cluster cluster;
  bool json = false;
  bool quiet = false;
  ColumnOptions columns;
  FileOptions file;
  TrainOptions options;
};

/// Files to which a model is applied.
struct Scoring {
  Paths data;
  FileOptions file;
  BatchOptions batches;
  PredictOptions options = {};
};

struct PredictCommand {
  std::string model;
  std::string output = "-";
  Scoring scoring;
};

struct EvaluateCommand {
  std::string model;
  bool json = false;
  Scoring scoring{.batches = {.labels = BatchLabels()}};
};

struct PlotCommand {
  Paths data;
  std::optional<std::string> model;
  std::string output;
  std::optional<Loss> loss;
  ColumnOptions columns;
  FileOptions file;
  PlotAxes axes;
};

struct ConvertCommand {
  Paths data;
  std::string output;
  Loss loss = Loss::logistic;
  bool quiet = false;
  ColumnOptions columns;
  FileOptions file;
};

struct VerifyCommand {
  std::optional<std::string> test_set;
};

struct GenerateCommand {
  std::string output;
  std::optional<std::string> label_file;
  std::optional<std::string> model;
  SyntheticOptions options;
  Shard shard;
  std::optional<int> threads;
};

struct BenchCommand {
  bool json = false;
  std::optional<std::string> plot;
  BenchOptions options;
};

struct DevicesCommand {};

int run(TrainCommand command);
int run(const PredictCommand& command);
int run(const EvaluateCommand& command);
int run(const PlotCommand& command);
int run(const ConvertCommand& command);
int run(const VerifyCommand& command);
int run(const GenerateCommand& command);
int run(const BenchCommand& command);
int run(DevicesCommand command);

Measured evaluate_files(const Model& model, const Scoring& scoring, bool quiet);

inline Paths with(Paths paths, const std::string& another) {
  paths.push_back(another);
  return paths;
}

}  // namespace fastlogit::cli
