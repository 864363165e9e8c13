// The commands that need no model.
#include "cli/commands.h"

#include "cli/console.h"
#include "io/output_file.h"

namespace fastlogit::cli {

int run(const ConvertCommand& command) {
  check_outputs({command.output}, with(command.data, command.columns.label_file.value_or("")));
  if (command.output == "-" && isatty(STDOUT_FILENO) == 1)
    throw InputError("the binary form is not for a terminal; name a file");
  const Dataset data =
      read_training_data(command.data, command.loss, command.columns, command.file);
  save_data(data, command.output);
  if (command.quiet) return kDone;
  for (const std::string& note : data.reading.notes) say("note", note);
  if (command.output != "-") print(dataset_text(data));
  return kDone;
}

int run(const VerifyCommand& command) {
  std::optional<Dataset> test_set;
  if (command.test_set) test_set = read_training_data(*command.test_set);
  const VerifyReport report = verify(test_set);
  print(verify_text(report));
  return report.passed() ? kDone : kFailed;
}

int run(const GenerateCommand& command) {
  check_outputs({command.output, command.label_file, command.model});
  generate_file(command.options, command.output, command.label_file, command.shard,
                command.threads);
  if (command.model) save_model(true_model(command.options), *command.model);
  return kDone;
}

int run(const BenchCommand& command) {
  if (command.plot == "-") throw InputError("--plot needs a file: the table has standard output");
  check_outputs({command.plot});
  const BenchReport report = [&] {
    ProgressLine line;
    return bench(command.options, [&](Index rows, Index features) {
      line.show("timing " + std::to_string(rows) + " × " + std::to_string(features));
    });
  }();
  print(command.json ? bench_json(report) : bench_text(report));
  if (!report.passed()) return kFailed;
  if (command.plot) write_file(*command.plot, bench_svg(report));
  return kDone;
}

int run(DevicesCommand /*command*/) {
  print(devices_text(list_devices()));
  return kDone;
}

}  // namespace fastlogit::cli
