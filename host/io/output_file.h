#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/descriptor.h"
#include "fastlogit/error.h"

namespace fastlogit {

/// Its reader has gone. Unless SIGPIPE is ignored, the process ends instead.
class ClosedPipe : public MachineError {
 public:
  using MachineError::MachineError;
};

/// Replaces a file whole or not at all: bytes go to a new file beside it, which takes its name on
/// `commit`. Standard output ("-"), devices and pipes are written directly.
class OutputFile {
 public:
  /// Throws InputError if nothing can be written there.
  /// The file gets the mode and owner of `permissions_source`, or else of the file that it
  /// replaces.
  explicit OutputFile(const std::string& path, const std::string& permissions_source = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// These throw MachineError.
  void write(std::string_view bytes);
  void commit();
  /// Takes one block of a draft, to learn whether the disk is already full.
  void reserve();

 private:
  [[nodiscard]] std::string failure() const;
  [[nodiscard]] std::filesystem::path folder() const;

  std::string name_;
  std::filesystem::path target_;
  bool replaces_ = false;
  std::filesystem::path draft_;  // Empty while it has no name.
  Descriptor descriptor_{-1};
};

/// Whether both paths lead to one file, which need not exist yet. "-" is standard input.
bool is_same_file(const std::string& first, const std::string& second);

/// Throws InputError now if an output could not be written later, is one of `inputs`, or is named
/// twice. Outputs that were not requested are empty.
void check_outputs(const std::vector<std::optional<std::string>>& outputs,
                   std::span<const std::string> inputs = {});

void write_file(const std::string& path, std::string_view bytes,
                const std::string& permissions_source = {});

}  // namespace fastlogit
