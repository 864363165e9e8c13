#include "io/json_fields.h"

#include <format>

#include "core/text.h"
#include "table/limits.h"

namespace fastlogit {
namespace {

/// The parser's own callback for this takes quadratic time over a list of objects.
void require_shallow(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    in_string = in_string != (c == '"');
    if (in_string) {
      i += c == '\\' ? 1 : 0;
    } else if (c == ']' || c == '}') {
      if (--depth < 0) return;
    } else if ((c == '[' || c == '{') && ++depth > kDeepestJson) {
      throw InputError(
          std::format("its JSON is nested more deeply than the limit of {}", kDeepestJson));
    }
  }
}

}  // namespace

Json parse_json(std::string_view text) {
  require_shallow(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    // The text is "[json.exception.…] parse error at line L, column C: …; last read: …".
    std::string_view why = error.what();
    why.remove_prefix(why.find("] ") + 2);
    throw InputError(
        std::string(why.substr(0, std::min<std::size_t>(why.find("; last read"), 200))));
  }
}

void require_format(const Json& json, std::string_view format, int version) {
  if (!json.contains("format") || json["format"] != format)
    throw InputError(std::format(R"("format" is not "{}")", format));
  if (member(json, "version") != version) {
    throw InputError(std::format("its version is {}, and this fastlogit reads version {}",
                                 quote(json["version"].dump()), version));
  }
}

const Json& member(const Json& object, const char* key) {
  if (!object.contains(key)) throw InputError(std::format("\"{}\" is missing", key));
  return object[key];
}

Index count_field(const Json& object, const char* key, Index most) {
  const Json& number = member(object, key);
  if (!number.is_number_unsigned() ||
      number.get<std::uint64_t>() > static_cast<std::uint64_t>(most))
    throw InputError(std::format("\"{}\" is not a count", key));
  return number.get<Index>();
}

}  // namespace fastlogit
