// The layout of our binary files: a JSON header, and then arrays. docs/files.md describes it.
#pragma once

#include "io/input.h"
#include "io/json_fields.h"
#include "io/output_file.h"

namespace fastlogit {

bool is_container(Input& input);

class Container {
 public:
  /// Throws InputError, without the file's name, unless it is whole and of that format.
  Container(Input& input, std::string_view format, int version);

  [[nodiscard]] bool has(const std::string& array) const { return arrays.contains(array); }

  /// Throws InputError unless the array has exactly `count` elements of that size.
  [[nodiscard]] const void* elements(const char* array, Index count, Index size) const;

  WholeFile file;
  Json header;
  std::map<std::string, std::string_view> arrays;
};

struct ArrayToWrite {
  static ArrayToWrite of(std::string name, const void* start, Index bytes);

  std::string name;
  Index bytes = 0;
  std::function<void(OutputFile&)> write;
};

void write_container(const std::string& path, OrderedJson header,
                     const std::vector<ArrayToWrite>& arrays);

}  // namespace fastlogit
