#include "io/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <format>
#include <random>

#include "core/text.h"
#include "fastlogit/error.h"

namespace fastlogit {

namespace fs = std::filesystem;

namespace {

fs::path new_name_in(const fs::path& folder) {
  return folder / std::format(".fastlogit-{:08x}.tmp", std::random_device()());
}

std::string link_to(const Descriptor& file) { return std::format("/proc/self/fd/{}", file.get()); }

/// Follows links, including one whose target does not exist yet.
fs::path resolve_path(fs::path path) {
  constexpr int kMaxLinkDepth = 40;  // Linux's limit.
  std::error_code ignored;
  for (int depth = 0; depth < kMaxLinkDepth && fs::is_symlink(path, ignored); ++depth)
    path = path.parent_path() / fs::read_symlink(path);
  return path;
}

/// Only root may give a file away, and others may set only a group of their own. If the group
/// cannot be kept, its permissions must not pass to another group.
void copy_permissions(const struct stat& source, const Descriptor& file) {
  const bool has_group = fchown(file.get(), source.st_uid, source.st_gid) == 0 ||
                         fchown(file.get(), -1, source.st_gid) == 0;
  const mode_t others_as_group = (source.st_mode & 0007) << 3;
  fchmod(file.get(), source.st_mode & (has_group ? 0777 : 0707 | others_as_group));
}

}  // namespace

OutputFile::OutputFile(const std::string& path, const std::string& permissions_source)
    : name_(path == "-" ? "standard output" : printable(path)), target_(path) {
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (path == "-") {
    descriptor_.reset(dup(STDOUT_FILENO));
  } else if (path.empty() || (exists && !S_ISREG(existing.st_mode))) {
    descriptor_.reset(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else if (exists ? access(path.c_str(), W_OK) == 0 : errno == ENOENT) {
    target_ = resolve_path(target_);  // Replace what a link points to, not the link.
    const bool inherits = stat(permissions_source.c_str(), &existing) == 0 || exists;
    const mode_t mode = inherits ? 0600 : 0666;
    // A draft with no name leaves nothing behind, however the process ends. NFS has no such files.
    descriptor_.reset(open(folder().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode));
    if (descriptor_.get() < 0 || access(link_to(descriptor_).c_str(), F_OK) != 0) {
      const fs::path draft = new_name_in(folder());
      descriptor_.reset(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
      if (descriptor_.get() >= 0) draft_ = draft;
    }
    replaces_ = true;
    if (descriptor_.get() >= 0 && inherits) copy_permissions(existing, descriptor_);
  }
  if (descriptor_.get() < 0) throw InputError(failure());
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

std::string OutputFile::failure() const {
  return std::format("cannot write {}: {}", name_, std::strerror(errno));
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    // Mapped bytes are paged in for the whole call, so a call is kept short.
    const ssize_t count =
        ::write(descriptor_.get(), bytes.data(), std::min<std::size_t>(bytes.size(), 4 << 20));
    if (count < 0 && errno == EPIPE) throw ClosedPipe(failure());
    if (count < 0 && errno != EINTR) throw MachineError(failure());
    if (count > 0) bytes.remove_prefix(count);
  }
}

void OutputFile::reserve() {
  if (replaces_) write(" ");
}

void OutputFile::commit() {
  if (!replaces_) return;
  // Without fsync, a crash could leave the new name on a file whose bytes never reached the disk.
  if (fsync(descriptor_.get()) != 0) throw MachineError(failure());
  if (draft_.empty()) {
    const fs::path draft = new_name_in(folder());
    if (linkat(AT_FDCWD, link_to(descriptor_).c_str(), AT_FDCWD, draft.c_str(),
               AT_SYMLINK_FOLLOW) != 0)
      throw MachineError(failure());
    draft_ = draft;
  }
  if (rename(draft_.c_str(), target_.c_str()) != 0) throw MachineError(failure());
  draft_.clear();
  replaces_ = false;
}

fs::path OutputFile::folder() const {
  return target_.has_parent_path() ? target_.parent_path() : ".";
}

bool is_same_file(const std::string& first, const std::string& second) {
  if (first == second) return true;
  const auto to_path = [](const std::string& name) {
    return fs::path(name == "-" ? "/dev/stdin" : name);
  };
  std::error_code error;
  const bool is_equivalent = fs::equivalent(to_path(first), to_path(second), error);
  if (!error) return is_equivalent;  // Only a path with no file needs the slower comparison.
  const auto normalize = [&](const std::string& name) {
    return fs::weakly_canonical(fs::absolute(resolve_path(to_path(name)), error), error);
  };
  const fs::path normalized = normalize(first);
  return !normalized.empty() && normalized == normalize(second);
}

void check_outputs(const std::vector<std::optional<std::string>>& outputs,
                   std::span<const std::string> inputs) {
  std::vector<std::string> checked;
  for (const std::optional<std::string>& output : outputs) {
    if (!output) continue;
    const std::string path = output == "-" ? "/dev/stdout" : output.value();
    const auto is_this_file = [&](const std::string& other) { return is_same_file(path, other); };
    if (std::ranges::any_of(checked, is_this_file))
      throw InputError(std::format("{} is named as two outputs", printable(output.value())));
    checked.push_back(path);
    // Opening a pipe only to close it again would end its reader's input.
    std::error_code ignored;
    if (output == "-" || fs::is_other(path, ignored)) continue;
    if (!path.empty() && std::ranges::any_of(inputs, is_this_file))
      throw InputError(std::format("{} is both an input and an output", printable(path)));
    OutputFile(path).reserve();
  }
}

void write_file(const std::string& path, std::string_view bytes,
                const std::string& permissions_source) {
  OutputFile file(path, permissions_source);
  file.write(bytes);
  file.commit();
}

}  // namespace fastlogit
