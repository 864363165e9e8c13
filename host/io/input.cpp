#include "io/input.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "core/growing_memory.h"
#include "core/mapping.h"
#include "core/text.h"
#include "fastlogit/error.h"
#include "io/decode.h"

namespace fastlogit {
namespace {

constexpr std::size_t kReadBytes = std::size_t{1} << 16;

std::string failure(const std::string& name) { return name + ": " + std::strerror(errno); }

}  // namespace

Input Input::open(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : printable(path);
  const auto file = std::make_shared<Descriptor>(
      path == "-" ? dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file->get() < 0) throw InputError(failure(name));
  Input input(name, [file, name](char* out, std::size_t room) -> std::size_t {
    for (;;) {
      if (const ssize_t count = ::read(file->get(), out, room); count >= 0) return count;
      if (errno != EINTR) throw InputError(failure(name));
    }
  });
  if (path != "-") input.mappable_ = file;
  return decompressed(std::move(input));
}

std::string_view Input::peek(std::size_t count) {
  while (ahead_.size() - start_ < count && !ended_) {
    ahead_.erase(0, std::exchange(start_, 0));
    const std::size_t held = ahead_.size();
    ahead_.resize(held + kReadBytes);
    ahead_.resize(held + source_(ahead_.data() + held, kReadBytes));
    ended_ = ahead_.size() == held;
  }
  return std::string_view(ahead_).substr(start_);
}

std::size_t Input::read(char* out, std::size_t count) {
  std::size_t done = 0;
  while (done < count) {
    std::size_t more = 0;
    if (start_ == ahead_.size() && count - done >= kLeastRoom && !ended_) {
      more = source_(out + done, count - done);
      ended_ = more == 0;
    } else {
      more = peek(1).copy(out + done, count - done);
      skip(more);
    }
    if (more == 0) break;
    done += more;
  }
  return done;
}

std::optional<Index> Input::size() const {
  struct stat status{};
  const bool regular = mappable_ && fstat(mappable_->get(), &status) == 0 &&
                       S_ISREG(status.st_mode) && status.st_size > 0;
  return regular ? std::optional<Index>(status.st_size) : std::nullopt;
}

Index Input::position() const {
  return lseek(mappable_->get(), 0, SEEK_CUR) - static_cast<Index>(ahead_.size() - start_);
}

WholeFile Input::whole() {
  if (const auto bytes = size()) {
    const auto file = std::make_shared<Mapping>(mappable_->get(), *bytes, name_);
    return {{file->start(), static_cast<std::size_t>(*bytes)}, file};
  }

  const auto memory = std::make_shared<GrowingMemory>();
  std::size_t size = 0;
  for (std::size_t more = kReadBytes; more == kReadBytes; size += more) {
    more = read(memory->extend<char>(kReadBytes), kReadBytes);
  }
  return {{memory->data<char>(), size}, memory};
}

}  // namespace fastlogit
