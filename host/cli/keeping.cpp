#include "cli/keeping.h"

#include <filesystem>
#include <format>

#include "cli/console.h"
#include "io/model_file.h"
#include "io/output_file.h"

namespace fastlogit::cli {
namespace {

bool may_replace(const std::filesystem::path& path) {
  try {
    return !std::filesystem::exists(path) ||
           (std::filesystem::is_regular_file(path) && load_model(path).interrupted);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

void use_checkpoint(const std::string& path, bool quiet, RunControl& control) {
  std::error_code absent;
  if (path == "-" || std::filesystem::is_other(path, absent))
    throw InputError("--checkpoint needs a regular file");
  // An empty file is what mktemp leaves.
  if (std::filesystem::file_size(path, absent) > 0 && !absent) {
    control.resume = load_checkpoint(path);
    if (!quiet) say("resume", "going on from " + path);
  }
  // The fit is worth more than its checkpoint, and the last whole one stays.
  control.save = [path, quiet, failing = false](const Checkpoint& checkpoint) mutable {
    try {
      save_checkpoint(checkpoint, path);
      failing = false;
      if (!quiet) log_event("checkpoint", {{"file", path}});
    } catch (const Error& error) {
      if (!std::exchange(failing, true))
        say("warning", std::format("no new checkpoint: {}", error.what()));
    }
  };
}

void save_beside(const Model& model, const std::string& output, const char* tag) {
  std::error_code ignored;
  if (output == "-" || std::filesystem::is_other(output, ignored)) {
    if (model.interrupted) save_model(model, output);
    return;
  }
  const std::filesystem::path wanted = output;
  std::filesystem::path path;
  for (int number = 1; path.empty() || !may_replace(path); ++number) {
    path = wanted;
    path.replace_extension(std::format("{}{}{}", tag, number > 1 ? std::format("-{}", number) : "",
                                       wanted.extension().string()));
  }
  write_file(path, serialize_model(model), output);
  say("note", "the model so far is in " + path.string());
}

}  // namespace fastlogit::cli
