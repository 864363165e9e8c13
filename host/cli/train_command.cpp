#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <deque>
#include <functional>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/keeping.h"
#include "cli/signals.h"
#include "core/names.h"
#include "core/text.h"
#include "core/threads.h"
#include "io/output_file.h"
#include "report/report.h"

namespace fastlogit::cli {
namespace {

void settle_options(TrainCommand& command) {
  TrainOptions& options = command.options;
  if (command.init == "zeros" || command.init == "ones") {
    options.start = command.init == "ones" ? Start::ones : Start::zeros;
  } else if (command.init) {
    options.start = load_model(*command.init);
  }
  if (command.expect) options.checks.expect = load_model(*command.expect);
  if (options.cross_validation.folds > 0 || command.strengths.size() > 1) {
    options.cross_validation.grid = command.strengths;
  } else if (!command.strengths.empty()) {
    options.penalty = Penalty{command.strengths[0]};
  }
  if (command.l1_ratio)
    options.penalty = Penalty{options.penalty.value_or(Penalty()).c, *command.l1_ratio};
  options.keep_history = command.plot || command.report;
  validate(options, command.cluster);
  if (options.keep_history && !command.cluster.alone())
    throw InputError("--plot and --report need one process; plot and evaluate take the model");
  if (options.control.save_seconds && !command.checkpoint)
    throw InputError("--checkpoint-every needs --checkpoint");
  command.file.threads = options.machine.threads;
  command.columns.baselines = baselines_for(options);
  if (command.holdout) command.columns.holdout = {*command.holdout, options.solver.seed};
  const bool has_validation = !command.validation.empty();
  if (command.holdout && has_validation)
    throw InputError("give --holdout or --validation, not both");
  if (has_validation && command.columns.label_file)
    throw InputError(
        "--validation needs a label column; with --label-file, use --holdout or evaluate");
  if (command.threshold && !command.holdout && !has_validation && !command.report) {
    throw InputError("--threshold is for --holdout, --validation or --report");
  }
  if ((command.axes.x || command.axes.y) && !options.keep_history)
    throw InputError("--x and --y are for --plot or --report");
}

void check_files(const TrainCommand& command) {
  if ((command.output == "-" && command.json) || command.plot == "-" || command.report == "-") {
    throw InputError("standard output can take only one of the model and --json, and no picture");
  }
  for (const std::string& path : command.validation) {
    if (path != "-" && access(path.c_str(), R_OK) != 0)
      throw InputError(printable(path) + ": " + std::strerror(errno));
    if (std::ranges::any_of(command.data, std::bind_front(is_same_file, path)))
      throw InputError(printable(path) + " is both a training file and a --validation file");
  }
  Paths inputs = with(command.data, command.columns.label_file.value_or(""));
  inputs.append_range(command.validation);
  check_outputs({command.output, command.plot, command.report, command.checkpoint}, inputs);
  // Only the new model may replace the one that it started from or was compared with.
  Paths models = command.expect.value_or("");
  if (command.init && std::holds_alternative<Model>(command.options.start.value()))
    models.push_back(command.init.value());
  check_outputs({command.plot, command.report, command.checkpoint}, models);
}

Dataset read_data(const TrainCommand& command) {
  if (const auto seconds = command.options.control.max_seconds) limit_reading_time(*seconds);
  FileOptions file = command.file;
  if (!file.threads) file.threads = default_threads(command.cluster.on_machine().count);
  Dataset data = read_training_data(command.data, command.options.loss, command.columns, file,
                                    command.cluster);
  if (command.quiet) return data;
  for (const std::string& note : data.reading.notes) say("note", note);
  log_event(
      "read",
      {{"rows", data.all_rows()}, {"features", data.x.columns}, {"seconds", data.load_seconds}});
  return data;
}

TrainResult train_until_signal(const Dataset& data, TrainCommand& command) {
  command.options.control.stop = [] { return noted_signal() != 0; };
  defer_signals();
  ProgressLine line;
  return train(data, command.options, [&](const Progress& progress) {
    if (!command.quiet) line.show_if_due(progress);
  });
}

std::optional<Measured> validate_model(const TrainCommand& command, const Dataset& data,
                                       const Model& model, const PredictOptions& scoring) {
  if (data.holdout) return Measured{"the held-out rows", evaluate(model, *data.holdout, scoring)};
  if (command.validation.empty()) return std::nullopt;
  const BatchOptions batches{.labels = {{.weights = command.columns.weights}}};
  try {
    return evaluate_files(model, {command.validation, command.file, batches, scoring},
                          command.quiet);
  } catch (const Error&) {
    if (command.output) save_beside(model, *command.output, "unvalidated");
    throw;
  }
}

/// All are written in full before any takes its name.
void write_outputs(const TrainCommand& command, const TrainingRun& run,
                   const std::optional<Scatter>& scatter, const PredictOptions& scoring) {
  const Model& model = run.result.model.value();
  const Panel panel = scatter ? scatter->panel(&model) : Panel();
  std::deque<OutputFile> pictures;
  if (command.plot) pictures.emplace_back(*command.plot).write(training_svg(run, panel));
  if (command.report) {
    const Measured measured =
        run.validation ? *run.validation
                       : Measured{"the training rows", evaluate(model, run.data, scoring)};
    pictures.emplace_back(*command.report).write(training_page(run, measured, panel));
  }
  if (command.output) save_model(model, *command.output);
  for (OutputFile& file : pictures) file.commit();
}

/// If it cannot be written the run fails, with the outputs untouched. But a reader that has merely
/// gone is no reason to lose the model.
void print_summary(const TrainCommand& command, const TrainingRun& run) {
  try {
    if (command.json) {
      print(training_json(run));
    } else if (!command.quiet && command.output != "-") {
      print(training_text(run));
    } else if (!command.quiet && log_format() == LogFormat::text) {
      std::fputs(training_text(run).c_str(), stderr);
    }
  } catch (const ClosedPipe&) {
    if (!command.output) throw;
  }
  const TrainSummary& summary = run.result.summary;
  if (!summary.message.empty()) say(name_of(summary.status), summary.message);
  for (const CheckResult& check : summary.checks) {
    for (const std::string& difference : check.differences) say("--" + check.name, difference);
  }
}

int status_of(const TrainResult& result, const Cluster& cluster) {
  const Status status = result.summary.status;
  if (status == Status::interrupted)
    return kSignalled + static_cast<int>(cluster.combined(Combine::maximum, noted_signal()));
  if (!result.model || !result.summary.checks_passed()) return kFailed;
  return status == Status::converged || status == Status::steps_done ? kDone : kNoOptimum;
}

int train_and_write(TrainCommand& command) {
  // Everything that can be refused is refused before the data is read, or else before the fit.
  settle_options(command);
  const bool writes = command.cluster.is_first();
  if (writes) check_files(command);
  if (writes && command.checkpoint)
    use_checkpoint(*command.checkpoint, command.quiet, command.options.control);
  const Dataset data = read_data(command);
  const PredictOptions scoring{command.threshold, {.threads = command.options.machine.threads}};
  validate(scoring, std::ssize(data.classes));
  if (command.report && can_give_statistics(data, command.options))
    command.options.statistics = true;
  std::optional<Scatter> scatter;
  if (command.options.keep_history) scatter.emplace(data, command.axes);

  const TrainResult result = train_until_signal(data, command);
  const int status = status_of(result, command.cluster);
  if (!writes) return status;

  TrainingRun run{data, result};
  if (status > kSignalled) {
    // A launcher may kill the process soon, so the model goes first.
    if (command.output) save_beside(result.model.value(), *command.output, "interrupted");
    print_summary(command, run);
  } else {
    if (result.model) run.validation = validate_model(command, data, *result.model, scoring);
    print_summary(command, run);
    if (status != kFailed) write_outputs(command, run, scatter, scoring);
  }
  const TrainSummary& summary = result.summary;
  log_event("end", {{"status", name_of(summary.status)},
                    {"objective", summary.objective},
                    {"iterations", summary.iterations},
                    {"passes", summary.passes},
                    {"seconds", summary.seconds.total},
                    {"exit_status", Index{status}}});
  return status;
}

}  // namespace

int run(TrainCommand command) {
  int status = kFailed;
  command.cluster.run([&] { status = train_and_write(command); });
  return status;
}

}  // namespace fastlogit::cli
