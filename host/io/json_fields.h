// Reads the members of our JSON documents. Errors are InputError, without the file's name.
#pragma once

#include <nlohmann/json.hpp>

#include <format>

#include "core/names.h"
#include "fastlogit/error.h"

namespace fastlogit {

// The ordered kind takes quadratic time over an object with many keys, so it only writes.
using Json = nlohmann::json;
using OrderedJson = nlohmann::ordered_json;

Json parse_json(std::string_view text);

/// Requires its "format" and "version" to be these.
void require_format(const Json& json, std::string_view format, int version);

const Json& member(const Json& object, const char* key);

template <class T>
T field(const Json& object, const char* key) {
  try {
    return member(object, key).get<T>();
  } catch (const Json::exception&) {
    throw InputError(std::format("\"{}\" has the wrong type", key));
  }
}

template <class Enum>
Enum named_field(const Json& object, const char* key) {
  const auto names = names_of(Enum{});
  const auto found = names.find(field<std::string>(object, key));
  if (found == names.end()) throw InputError(std::format("\"{}\" has an unknown value", key));
  return found->second;
}

Index count_field(const Json& object, const char* key, Index most = INT32_MAX);

TableShape table_from(const Json& json);
OrderedJson json_of(const TableShape& table);
Model model_from(const Json& json);
OrderedJson json_of(const Model& model);

}  // namespace fastlogit
