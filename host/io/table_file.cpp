#include "io/table_file.h"

#include <algorithm>
#include <format>
#include <unordered_set>

#include "core/text.h"
#include "core/threads.h"
#include "io/container.h"
#include "io/libsvm.h"
#include "io/npy.h"
#include "io/row_table.h"
#include "io/stored_file.h"
#include "table/cells.h"

namespace fastlogit {
namespace {

void skip_lines(TextStream& text, Index count) {
  while (count > 0) {
    TextPiece rest = text.head();
    for (; count > 0 && !rest.text.empty(); --count, ++rest.line) {
      rest.text.remove_prefix(std::min(rest.text.find_first_of("\r\n"), rest.text.size() - 1));
      rest.text.remove_prefix(rest.text.starts_with("\r\n") ? 2 : 1);
    }
    text.skip_to(rest);
    if (rest.last) return;
  }
}

}  // namespace

DataFile DataFile::open(const std::string& path, const FileOptions& options,
                        const Expectation& expected) {
  Input input = Input::open(path);
  DataFile file{.name = input.name()};
  if (is_container(input)) {
    Dataset data = read_stored(input);
    if (data.table.index_base) {
      file.libsvm = open_stored_libsvm(std::move(data));
    } else {
      file.table = open_stored_table(std::move(data));
    }
    return file;
  }
  if (is_columnar(input)) {
    file.table = open_columnar_table(std::move(input));
    return file;
  }
  if (options.format ? options.format == FileFormat::npy
                     : is_npy(input.peek(6)) || path.ends_with(".npy")) {
    file.format = FileFormat::npy;
    file.table = open_npy_table(std::move(input));
    return file;
  }
  TextStream text(std::move(input), options);
  skip_lines(text, options.skip.value_or(0));
  if (options.format ? options.format == FileFormat::libsvm
                     : !options.separator && is_libsvm(text.head().text)) {
    file.format = FileFormat::libsvm;
    file.libsvm = open_libsvm_text(std::move(text));
  } else {
    file.table = open_text_table(std::move(text), options, expected);
  }
  return file;
}

std::string name_of_files(const Paths& paths) {
  return (paths.at(0) == "-" ? "standard input" : printable(paths[0])) +
         (paths.size() > 1 ? std::format(" and {} more", paths.size() - 1) : "");
}

void validate(const Paths& paths, const FileOptions& options) {
  thread_count(options.threads);
  if (paths.empty()) throw InputError("no data file is named");
  if (std::ranges::count(paths, "-") > 1) throw InputError("standard input is named twice");
  if (const auto base = options.index_base; base && base != 0 && base != 1) {
    throw InputError(std::format("--index-base {}: must be 0 or 1", *base));
  }
  if (options.skip.value_or(0) < 0) throw InputError("--skip: must not be negative");
  if (const char c = options.separator.value_or(',');
      c != '\1' && !std::string_view("\t ,;|:~^").contains(c)) {
    throw InputError(
        std::format("--separator {}: must be tab, space, or one of , ; | : ~ ^", quote({&c, 1})));
  }
}

Expectation expect_names(std::span<const std::string> names) {
  std::unordered_set<std::string> known;
  for (const std::string& name : names) {
    if (is_word(name)) known.insert(lower_case(name));
  }
  return {[known = std::move(known)](const std::vector<std::string>& cells) -> std::optional<bool> {
    const auto found = std::ranges::count_if(
        cells, [&](const std::string& cell) { return known.contains(lower_case(cell)); });
    return 2 * found > std::ssize(known) ? std::optional(true) : std::nullopt;
  }};
}

}  // namespace fastlogit
