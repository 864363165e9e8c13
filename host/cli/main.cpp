// The command line: every command and option. CLI11 is slow to compile, so only this file sees it.
#include <CLI/CLI.hpp>
#include <csignal>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/option_group.h"
#include "cli/signals.h"
#include "io/output_file.h"

namespace fastlogit::cli {
namespace {

constexpr const char* kColumnsHeading = "Data (a column is a name, or a number from 1)";
constexpr const char* kDataHelp =
    "Text tables, LIBSVM, .npy, Parquet, Arrow or converted files; - is standard input";
constexpr const char* kThresholdHelp = "A row is positive above this probability (default: 0.5)";

void add_file_options(CLI::App& app, FileOptions& file) {
  OptionGroup group(app, "Files (what is not given is judged from the first rows)");
  const Names<bool> yes_or_no = {{"yes", true}, {"no", false}};
  group.choice("--format", file.format, names_of(FileFormat{}), "gzip and zstd need no option");
  group.text("--encoding", file.encoding, "NAME",
             "Such as GBK, UTF-16 or Windows-1252 (default: UTF-8)");
  group.call("--separator", "CHAR", "A character, or tab, space, comma, semicolon or pipe",
             [&](const std::string& name) {
               const Names<char> names = {{"tab", '\t'},  {"\\t", '\t'},      {"space", ' '},
                                          {"comma", ','}, {"semicolon", ';'}, {"pipe", '|'}};
               if (name.size() != 1 && !names.contains(name))
                 throw InputError("--separator " + quote(name) + ": must be one character");
               file.separator = name.size() == 1 ? name[0] : names.at(name);
             });
  group.choice("--decimal", file.decimal, names_of(DecimalMark{}), "The decimal mark");
  group.choice("--header", file.header, yes_or_no, "Whether the first row holds names");
  group.number("--skip", file.skip, "Lines of title above the table");
  group.choice("--comments", file.comments, yes_or_no,
               "Whether lines that start with # are comments");
  group.number("--index-base", file.index_base, "The first LIBSVM index, 0 or 1");
}

void add_machine_options(CLI::App& app, MachineOptions& machine) {
  OptionGroup group(app, "Machine");
  group.call("--device", "auto|cpu|cuda[:N]|reference", "Where to run (default: auto)",
             [&](const std::string& name) { machine.device = Device::parse(name); });
  group.choice("--cuda-path", machine.cuda_path, names_of(CudaPath{}),
               "How the GPU forms the gradient (default: by the width)");
  group.number("--threads", machine.threads, "CPU threads (default: all)");
}

void add_column_options(OptionGroup data, ColumnOptions& columns) {
  data.text("--label", columns.label, "COL", "The label's column (default: the last)");
  data.text("--label-file", columns.label_file, "Y.npy", "Labels from a file of their own");
  data.list("--features", columns.features, "Use only these columns");
  data.list("--ignore", columns.ignore, "Leave these columns out");
  data.list("--categorical", columns.categorical, "Take these columns' values as levels");
  data.choice("--missing", columns.missing, names_of(Missing{}),
              "Default: mean, with an indicator; error for .npy");
  data.choice("--letter-case", columns.letter_case, names_of(LetterCase{}),
              "For labels and levels that differ only in case (default: error)");
}

void add_training_data_options(OptionGroup data, ColumnOptions& columns, FileOptions& file) {
  add_column_options(data, columns);
  data.text("--positive", columns.positive, "VALUE",
            "The positive class (default: the one that sorts last)");
  data.text("--weights", columns.weights, "COL", "Each row's weight");
  data.choice("--precision", file.precision, names_of(Precision{}),
              "Default: a binary file's own, and float64 for text");
}

void add_axes(OptionGroup group, PlotAxes& axes) {
  group.text("--x", axes.x, "FEATURE",
             "Across the picture; alone, it gives a curve (default: the first number)");
  group.text("--y", axes.y, "FEATURE", "Up the picture (default: the second number)");
}

void declare(CLI::App& app, TrainCommand& command) {
  TrainOptions& options = command.options;
  OptionGroup main(app, "Options");
  const CLI::Option* training_files = main.files("data", command.data, kDataHelp);
  main.text("-o,--output", command.output, "MODEL", "Write the model here");
  main.flag("--json", command.json, "Print the summary as JSON");
  main.flag("-q,--quiet", command.quiet, "Print no progress, notes or text summary");

  OptionGroup data(app, kColumnsHeading);
  add_training_data_options(data, command.columns, command.file);
  data.each(
      "--class-weight", "balanced|A=2,B=1", "Multiplies the rows' weights",
      [&](const std::string& item) {
        const std::size_t equals = item.rfind('=');
        if (item == "balanced") {
          options.class_weights.balanced = true;
        } else if (equals == item.npos) {
          throw InputError("--class-weight " + quote(item) + ": must be balanced, or CLASS=NUMBER");
        } else {
          options.class_weights.factors.emplace_back(
              item.substr(0, equals),
              number_from<double>("--class-weight", item.substr(equals + 1)));
        }
      });
  add_file_options(app, command.file);

  OptionGroup model(app, "Model");
  model.choice("--loss", options.loss, names_of(Loss{}), "Default: logistic");
  CLI::Option* strength = model.each(
      "-C", "NUMBER",
      "The penalty's inverse strength (default: 1 for logistic with auto, else none); with --cv, a "
      "list",
      [&](const std::string& c) { command.strengths.push_back(number_from<double>("-C", c)); });
  model.number("--l1-ratio", command.l1_ratio,
               "0 for L2 (default), 1 for L1, between for elastic net");
  model.call("--cv", "K", "Pick C by cross-validation on this many folds",
             [&](const std::string& folds) {
               options.cross_validation.folds = number_from<Index>("--cv", folds);
               if (options.cross_validation.folds == 0)
                 throw InputError("--cv 0: must be from 2 to 1000");
             });
  model.on("--no-penalty", "Fit without a penalty", [&] { options.penalty = Penalty::none(); })
      ->excludes(strength);
  model.on("--no-intercept", "Fit without an intercept", [&] { options.fit_intercept = false; });

  OptionGroup solver(app, "Solver");
  solver.choice("--solver", options.solver.method, names_of(Solver{}),
                "Default: auto, which finds the optimum");
  solver.number("--tolerance", options.solver.tolerance,
                "Relative gap to the optimal objective (default: 1e-10)");
  solver.number("--max-passes", options.solver.max_passes, "Stop after this many (default: 2000)");
  solver.number("--step", options.solver.step, "Step size (default: a stable one)");
  solver.number("--steps", options.solver.steps, "Fixed steps to take (default: 1000)");
  solver.number("--epochs", options.solver.epochs, "Epochs of sgd (default: 150)");
  solver.number("--batch-size", options.solver.batch_size, "Rows in a step of sgd (default: 1)");
  solver.text("--init", command.init, "zeros|ones|MODEL", "Where to start");
  solver.number("--seed", options.solver.seed,
                "Seeds sgd's order of rows, the folds and the holdout (default: 0)");
  add_machine_options(app, options.machine);

  OptionGroup insight(app, "Understanding the model");
  insight.flag("--stats", options.statistics,
               "Fit with no penalty, and give standard errors and tests");
  insight.number("--holdout", command.holdout,
                 "Set this share of each class aside, and measure the model on it");
  CLI::Option* validation_files =
      insight.files("--validation", command.validation, "Measure the model on these files");
  // If no training file precedes --validation, CLI11 takes the last argument for one.
  validation_files->each([&app, training_files, validation_files](const std::string& /*path*/) {
    const auto& order = app.parse_order();
    if (validation_files->count() > 1 &&
        std::ranges::find(order, validation_files) < std::ranges::find(order, training_files)) {
      throw InputError(
          "--validation is followed by several files, so it is unclear which are for training; "
          "name the training files before --validation");
    }
  });
  insight.number("--threshold", command.threshold, kThresholdHelp);
  insight.text("--plot", command.plot, "FILE.svg",
               "Draw the rows, the model and the loss by iteration");
  insight.text("--report", command.report, "FILE.html",
               "Write one page with all tables and charts");
  add_axes(insight, command.axes);

  OptionGroup unattended(app, "Unattended runs");
  unattended.text("--checkpoint", command.checkpoint, "FILE",
                  "Save the solver's state here, and resume from it");
  unattended.number("--checkpoint-every", options.control.save_seconds,
                    "Seconds between saves (default: 1, or more if they are slow)");
  unattended.number("--max-time", options.control.max_seconds,
                    "Stop after this many seconds, with the best model so far");

  OptionGroup checks(app, "Checks (a failure exits 1 and writes no model)");
  checks.flag("--verify", options.checks.verify,
              "Recheck the objective and gradient with the reference");
  checks.text("--expect", command.expect, "MODEL", "Compare the weights with this model's");
  checks.number("--expect-tolerance", options.checks.expect_tolerance,
                "Relative (default: 1e-6 in float64, 1e-4 in float32)");
}

void add_scoring_options(CLI::App& app, std::string& model, Scoring& scoring) {
  OptionGroup main(app, "Options");
  main.text("model", model, "FILE", "A model from train")->required();
  main.files("data", scoring.data, "The rows");
  main.number("--threshold", scoring.options.threshold, kThresholdHelp);
  main.choice("--missing", scoring.batches.missing, names_of(Missing{}), "Default: as in training");
  main.choice("--letter-case", scoring.batches.letter_case, names_of(LetterCase{}),
              "Default: as in training");
  add_file_options(app, scoring.file);
  add_machine_options(app, scoring.options.machine);
}

void declare(CLI::App& app, PredictCommand& command) {
  OptionGroup main(app, "Options");
  main.text("-o,--output", command.output, "FILE", "Write the CSV here (default: standard output)");
  main.list("--keep", command.scoring.batches.keep, "Copy these columns to the output");
  add_scoring_options(app, command.model, command.scoring);
}

void declare(CLI::App& app, EvaluateCommand& command) {
  BatchLabels& labels = command.scoring.batches.labels.value();
  OptionGroup main(app, "Options");
  main.flag("--json", command.json, "Print JSON in place of the tables");
  main.text("--label", labels.column, "COL", "The label's column (default: as in training)")
      ->excludes(
          main.text("--label-file", labels.file, "Y.npy", "Labels from a file of their own"));
  main.text("--weights", labels.weights, "COL", "Each row's weight");
  add_scoring_options(app, command.model, command.scoring);
}

void declare(CLI::App& app, PlotCommand& command) {
  OptionGroup main(app, "Options");
  main.files("data", command.data, "Labelled rows");
  main.text("-o,--output", command.output, "FILE.svg", "Write the picture here")->required();
  main.text("--model", command.model, "MODEL", "Draw its boundary or curve too");
  main.choice("--loss", command.loss, names_of(Loss{}),
              "Without a model: squared if the label is a number");
  add_axes(main, command.axes);
  add_column_options({app, kColumnsHeading}, command.columns);
  add_file_options(app, command.file);
}

void declare(CLI::App& app, ConvertCommand& command) {
  OptionGroup main(app, "Options");
  main.files("data", command.data, kDataHelp);
  main.text("-o,--output", command.output, "FILE", "Write the binary form here")->required();
  main.choice("--loss", command.loss, names_of(Loss{}), "squared if the label is a number");
  main.number("--threads", command.file.threads, "CPU threads (default: all)");
  main.flag("-q,--quiet", command.quiet, "Print no notes or summary");
  add_training_data_options({app, kColumnsHeading}, command.columns, command.file);
  add_file_options(app, command.file);
}

void declare(CLI::App& app, VerifyCommand& command) {
  OptionGroup(app, "Options")
      .text("--test-set", command.test_set, "FILE", "Add the tutorial on testSet.txt");
}

void add_synthetic_options(OptionGroup group, SyntheticOptions& options) {
  group.number("--seed", options.seed, "Default: 0");
  group.choice("--precision", options.precision, names_of(Precision{}), "Default: float32");
  group.number("--signal", options.signal, "Standard deviation of the true log-odds (default: 2)");
  group.number("--correlation", options.correlation, "Between neighbouring columns (default: 0)");
  group.number("--scale-min", options.scale_min,
               "The first column's standard deviation (default: 1)");
  group.number("--scale-max", options.scale_max, "The last column's (default: 1)");
  group.number("--offset", options.offset, "Means up to this many deviations from 0 (default: 0)");
  group.number("--positive-share", options.positive_share, "Default: 0.5");
  group.number("--levels", options.levels, "Make the last N features one-hot, mostly rare");
  group.number("--tails", options.tails, "Heavy tails: Student's t with N degrees of freedom");
  group.number("--classes", options.classes, "Default: 2");
  group.number("--nonzeros", options.nonzeros, "Sparse rows with this many values each");
  group.flag("--sorted", options.sorted, "Put all negative rows first");
}

void declare(CLI::App& app, GenerateCommand& command) {
  OptionGroup main(app, "Options");
  main.number("--rows", command.options.rows, "")->required();
  main.number("--features", command.options.features, "")->required();
  main.text("-o,--output", command.output, "FILE",
            "NumPy's format if it ends in .npy, else CSV; LIBSVM if sparse")
      ->required();
  main.text("--label-file", command.label_file, "Y.npy",
            "Put the labels here, not in a last column");
  main.text("--model", command.model, "MODEL", "Write the true weights here");
  main.number("--shards", command.shard.count, "Split the rows into this many runs");
  main.number("--shard", command.shard.index, "Write only this run, from 0");
  main.number("--threads", command.threads, "CPU threads (default: all)");
  add_synthetic_options({app, "Data"}, command.options);
}

void declare(CLI::App& app, BenchCommand& command) {
  OptionGroup main(app, "Options");
  main.number("--rows", command.options.data.rows, "Default: a sweep from 1 MiB to 1 GiB");
  main.number("--features", command.options.data.features, "Default: 16, 128 and 1024");
  main.number("--steps", command.options.steps, "In the fixed-step fit (default: 20)");
  main.number("--threads", command.options.threads, "CPU threads (default: all)");
  main.flag("--json", command.json, "Print JSON in place of the table");
  main.text("--plot", command.plot, "FILE.svg", "Draw the time to the optimum against the rows");
  add_synthetic_options({app, "Data"}, command.options.data);
}

void declare(CLI::App& /*app*/, DevicesCommand& /*command*/) {}

/// What lasts until any error has been reported.
struct Process {
  std::optional<MemoryLimit> memory;
  Cluster cluster;
  LogFormat log_format = LogFormat::text;  ///< Checked by the parser, but already in force.
  int status = kDone;
};

template <class Command>
void add_command(CLI::App& app, const char* name, const char* purpose, Process& process) {
  const auto command = std::make_shared<Command>();
  CLI::App* sub = app.add_subcommand(name, purpose);
  declare(*sub, *command);
  OptionGroup unattended(*sub, "Unattended runs");
  if constexpr (requires { command->data; } || requires { command->scoring; }) {
    unattended.call(
        "--memory-limit", "SIZE",
        "Such as 4G; data beyond it is streamed (default: the machine's or container's)",
        [&](const std::string& size) {
          process.memory.emplace(bytes_from("--memory-limit", size));
        });
  }
  unattended.choice("--log-format", process.log_format,
                    Names<LogFormat>{{"text", LogFormat::text}, {"json", LogFormat::json}},
                    "For standard error; json is one event a line");
  sub->callback([command, &process] {
    if constexpr (requires { command->cluster; }) {
      command->cluster = process.cluster = Cluster::join();
      if (!process.cluster.is_first()) set_log_format(LogFormat::none);
    }
    process.status = run(*command);
  });
}

/// A mistake anywhere in the arguments is logged in the format that they ask for.
LogFormat log_format_in(std::span<char*> arguments) {
  for (std::size_t k = 1; k < arguments.size(); ++k) {
    const std::string_view argument = arguments[k];
    if (argument == "--log-format=json" ||
        (argument == "json" && std::string_view(arguments[k - 1]) == "--log-format"))
      return LogFormat::json;
  }
  return LogFormat::text;
}

int parse_and_run(int argc, char** argv, Process& process) {
  CLI::App app("Logistic regression on GPUs and CPU vector units.", "fastlogit");
  app.set_version_flag("--version", "fastlogit " FASTLOGIT_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(34);

  add_command<TrainCommand>(app, "train", "Fit a model", process);
  add_command<PredictCommand>(app, "predict", "Apply a model, and write CSV", process);
  add_command<EvaluateCommand>(app, "evaluate", "Measure a model on labelled rows", process);
  add_command<PlotCommand>(app, "plot", "Draw rows, and a model's boundary, as SVG", process);
  add_command<ConvertCommand>(app, "convert", "Store data in a binary form that needs no parsing",
                              process);
  add_command<GenerateCommand>(app, "generate", "Write seeded data with known true weights",
                               process);
  add_command<BenchCommand>(app, "bench", "Time the CPU against the GPU on synthetic data",
                            process);
  add_command<VerifyCommand>(
      app, "verify", "Check each back end against the tutorials and the reference", process);
  add_command<DevicesCommand>(app, "devices", "List the devices", process);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + "; see --help");
  }
  if (!app.get_subcommands().empty()) return process.status;
  std::fputs(app.help().c_str(), stderr);
  return kBadInput;
}

}  // namespace
}  // namespace fastlogit::cli

// NOLINTNEXTLINE(bugprone-exception-escape): format strings are checked at compile time.
int main(int argc, char** argv) {
  namespace cli = fastlogit::cli;
  cli::set_log_format(cli::log_format_in({argv, argv + argc}));
  cli::handle_signals();
  cli::Process process;
  try {
    return cli::parse_and_run(argc, argv, process);
  } catch (const fastlogit::ClosedPipe&) {
    return cli::kSignalled + SIGPIPE;
  } catch (const fastlogit::InputError& error) {
    cli::say("error", error.what());
    return cli::kBadInput;
  } catch (const std::bad_alloc&) {
    cli::say("error", "out of memory");
  } catch (const std::exception& error) {
    cli::say("error", error.what());
  }
  return cli::kFailed;
}
