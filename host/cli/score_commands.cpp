// The commands that apply a model to files, a batch at a time.
#include <mutex>
#include <utility>

#include "cli/commands.h"
#include "cli/console.h"
#include "io/output_file.h"
#include "report/report.h"

namespace fastlogit::cli {
namespace {

/// The reader's threads each score their own batches. A GPU takes large ones, one at a time.
class BatchRunner {
 public:
  BatchRunner(const Scoring& scoring, bool quiet = false) : scoring_(scoring), quiet_(quiet) {
    scoring_.file.threads = std::exchange(scoring_.options.machine.threads, 1);
    if (on_gpu()) scoring_.file.piece_bytes *= 32;
  }

  [[nodiscard]] const PredictOptions& options() const { return scoring_.options; }

  void run(const Model& model, const BatchWork& work) {
    const BatchWork guarded = [&](const Batch& batch) {
      const auto lock = on_gpu() ? std::unique_lock(device_) : std::unique_lock<std::mutex>();
      return work(batch);
    };
    for (const std::string& note :
         read_in_batches(scoring_.data, model, guarded, scoring_.batches, scoring_.file)) {
      if (!quiet_) say("note", note);
    }
  }

 private:
  [[nodiscard]] bool on_gpu() const {
    return scoring_.options.machine.device.kind == DeviceKind::cuda;
  }

  Scoring scoring_;
  bool quiet_;
  std::mutex device_;
};

Model load_for_use(const std::string& path) {
  Model model = load_model(path);
  if (model.interrupted) say("note", path + ": this model's fit was interrupted");
  return model;
}

}  // namespace

Measured evaluate_files(const Model& model, const Scoring& scoring, bool quiet) {
  BatchRunner runner(scoring, quiet);
  Evaluator evaluator(model, runner.options());
  runner.run(model, [&](const Batch& batch) {
    return [&, margins = evaluator.margins(batch.data)] { evaluator.add(batch.data, margins); };
  });
  return {name_of_files(scoring.data), evaluator.measure(scoring.options.machine.threads)};
}

int run(const PredictCommand& command) {
  check_outputs({command.output}, with(command.scoring.data, command.model));
  const Model model = load_for_use(command.model);
  BatchRunner runner(command.scoring);
  const Predictor predictor(model, runner.options());
  const PredictionCsv csv(model);
  OutputFile output(command.output);
  bool started = false;
  runner.run(model, [&](const Batch& batch) {
    return [&, text = csv.rows(batch, predictor(batch.data))] {
      if (!std::exchange(started, true)) output.write(csv.header(batch));
      output.write(text);
    };
  });
  output.commit();
  return kDone;
}

int run(const EvaluateCommand& command) {
  const Measured measured = evaluate_files(load_for_use(command.model), command.scoring, false);
  print(command.json ? metrics_json(measured.metrics) : metrics_text(measured));
  return kDone;
}

int run(const PlotCommand& command) {
  const ColumnOptions& columns = command.columns;
  check_outputs({command.output}, with(with(command.data, command.model.value_or("")),
                                       columns.label_file.value_or("")));
  Panel panel;
  if (command.model) {
    if (command.loss || !columns.features.empty() || !columns.ignore.empty() ||
        !columns.categorical.empty()) {
      throw InputError("with --model, the model settles the loss and the columns");
    }
    const Model model = load_model(*command.model);
    Scatter scatter(model, columns.label.value_or(model.table.label_name.value_or("label")),
                    command.axes);
    const BatchOptions batches{.missing = columns.missing,
                               .labels = {{columns.label, columns.label_file}}};
    BatchRunner({command.data, command.file, batches}).run(model, [&](const Batch& batch) {
      return [&] { scatter.add(batch.data); };
    });
    panel = scatter.panel(&model);
  } else {
    const Dataset data = read_training_data(command.data, command.loss.value_or(Loss::logistic),
                                            columns, command.file);
    for (const std::string& note : data.reading.notes) say("note", note);
    panel = Scatter(data, command.axes).panel(nullptr);
  }
  write_file(command.output, Chart{.panels = {panel}}.svg());
  return kDone;
}

}  // namespace fastlogit::cli
