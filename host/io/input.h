#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/descriptor.h"
#include "fastlogit/matrix.h"

namespace fastlogit {

struct WholeFile {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

/// A stream of bytes that can be looked at before it is read. Errors are InputError, with its name.
class Input {
 public:
  /// Writes up to `room` bytes, and returns their number, which is 0 only at the end. `room` is at
  /// least `kLeastRoom`.
  using Source = std::function<std::size_t(char* out, std::size_t room)>;
  static constexpr std::size_t kLeastRoom = 64;

  Input(std::string name, Source source) : name_(std::move(name)), source_(std::move(source)) {}

  /// "-" is standard input. gzip and zstd are decompressed.
  static Input open(const std::string& path);

  [[nodiscard]] const std::string& name() const { return name_; }

  /// The next bytes: at least `count`, unless the stream ends sooner.
  std::string_view peek(std::size_t count);
  /// Passes over bytes that `peek` has shown.
  void skip(std::size_t count) { start_ += count; }
  /// Fills `out`, unless the stream ends sooner.
  std::size_t read(char* out, std::size_t count);

  /// Of a regular file that is neither compressed nor converted. Only such a one has a position.
  [[nodiscard]] std::optional<Index> size() const;
  [[nodiscard]] Index position() const;

  /// Everything, if nothing has been read yet. A regular file is mapped.
  WholeFile whole();

 private:
  std::string name_;
  Source source_;
  std::string ahead_;
  std::size_t start_ = 0;
  bool ended_ = false;
  std::shared_ptr<Descriptor> mappable_;
};

}  // namespace fastlogit
