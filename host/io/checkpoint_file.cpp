// The checkpoint file. docs/files.md describes it.
#include "io/checkpoint_file.h"

#include <format>

#include "core/digest.h"
#include "core/text.h"
#include "io/container.h"

namespace fastlogit {
namespace {

constexpr std::string_view kCheckpointFormat = "fastlogit-checkpoint";
constexpr int kCheckpointVersion = 1;
/// Raise this when a solver's variables change. An older checkpoint then gives its model as the
/// start.
constexpr int kStateVersion = 1;

template <class Arrays>
std::string digest_of_state(const Arrays& arrays) {
  std::uint64_t digest = 0;
  for (const auto& [name, bytes] : arrays) digest = digest_of(bytes, digest_of(name, digest));
  return std::format("{:016x}", digest);
}

}  // namespace

Checkpoint read_checkpoint(Input& input) {
  try {
    const Container file(input, kCheckpointFormat, kCheckpointVersion);
    if (field<std::string>(file.header, "state_digest") != digest_of_state(file.arrays))
      throw InputError("its state is damaged");
    Checkpoint checkpoint{model_from(member(file.header, "model")),
                          field<std::string>(file.header, "data"),
                          field<std::string>(file.header, "options")};
    if (member(file.header, "state_version") == kStateVersion)
      checkpoint.state = {file.arrays.begin(), file.arrays.end()};
    return checkpoint;
  } catch (const InputError& error) {
    throw InputError(
        std::format("{}: not a valid checkpoint: {}", input.name(), printable(error.what())));
  }
}

Checkpoint load_checkpoint(const std::string& path) {
  Input input = Input::open(path);
  return read_checkpoint(input);
}

void save_checkpoint(const Checkpoint& checkpoint, const std::string& path) {
  std::vector<ArrayToWrite> arrays;
  arrays.reserve(checkpoint.state.size());
  for (const auto& [name, bytes] : checkpoint.state)
    arrays.push_back(ArrayToWrite::of(name, bytes.data(), std::ssize(bytes)));
  write_container(path,
                  {{"format", kCheckpointFormat},
                   {"version", kCheckpointVersion},
                   {"data", checkpoint.data},
                   {"options", checkpoint.options},
                   {"state_version", kStateVersion},
                   {"state_digest", digest_of_state(checkpoint.state)},
                   {"model", json_of(checkpoint.model)}},
                  arrays);
}

}  // namespace fastlogit
