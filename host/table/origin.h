// Where cells come from, for reading them and for messages.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fastlogit/error.h"
#include "fastlogit/read.h"

namespace fastlogit {

struct Header {
  std::vector<std::string> names;
  bool named = false;
  bool indexed = false;  ///< The first column has no name, as when pandas or R numbers the rows.

  /// Columns that give no cells, with the reason.
  std::map<Index, std::string> unreadable;

  /// What a stored file says that its columns are.
  struct Roles {
    std::vector<Index> inputs;
    std::vector<Index> categories;
    std::optional<Index> weights;
    Index label;
    bool label_added;  ///< It came from a file of its own, and is now the last column.
  };
  std::optional<Roles> roles;

  static std::string default_name(Index column) { return "column" + std::to_string(column + 1); }
  static Header unnamed(Index columns);
  [[nodiscard]] Index size() const { return std::ssize(names); }
};

/// One file. The columns that are read from it are its slots.
struct Origin {
  std::string file;
  std::string unit = "line";
  Header header;
  std::optional<DecimalMark> mark;
  std::vector<Index> slots;  ///< Each slot's column.
  std::vector<Index> kept;   ///< Columns whose text is copied.

  /// Throws InputError if a slot or a kept column is unreadable.
  void require_readable() const;
};

struct Place {
  const Origin* origin = nullptr;
  Index line = 0;
  std::optional<Index> column;

  /// "file: line 3, column 2 ('age')"
  [[nodiscard]] std::string text() const;
  [[nodiscard]] InputError error(const std::string& what) const {
    return InputError{text() + ": " + what};
  }
  /// Throws unless the cell here is UTF-8.
  void require_utf8(std::string_view cell) const;
};

std::string not_utf8(std::string_view cell);

/// Runs `work`, and puts the file's name before any complaint.
template <class Work>
auto blaming(const std::string& file, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(file + ": " + error.what());
  }
}

}  // namespace fastlogit
