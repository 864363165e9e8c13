#include "io/container.h"

#include <bit>
#include <cstring>
#include <format>

#include "core/arithmetic.h"

namespace fastlogit {
namespace {

static_assert(std::endian::native == std::endian::little, "the arrays are used as they lie");

// As in PNG's, the first byte is not text, and the line ends show a copy that has changed them.
constexpr std::string_view kContainerMagic =
    "\x89"
    "fastlogit\r\n\x1A\n\r\n";
constexpr Index kHeaderStart = 24;
constexpr Index kArrayAlignment = 64;

}  // namespace

bool is_container(Input& input) {
  return input.peek(kContainerMagic.size()).starts_with(kContainerMagic);
}

Container::Container(Input& input, std::string_view format, int version) {
  if (!is_container(input)) throw InputError("it is some other kind of file");
  file = input.whole();
  Index at = kContainerMagic.size();
  const auto take = [&](Index bytes) {
    if (bytes < 0 || bytes > std::ssize(file.bytes) - at) throw InputError("the file is cut off");
    return file.bytes.substr(std::exchange(at, at + bytes), bytes);
  };
  Index length = 0;
  std::memcpy(&length, take(sizeof length).data(), sizeof length);
  header = parse_json(take(length));
  require_format(header, format, version);

  for (const Json& array : field<std::vector<Json>>(header, "arrays")) {
    at = round_up(at, kArrayAlignment);
    arrays[field<std::string>(array, "name")] = take(count_field(array, "bytes", INT64_MAX));
  }
  if (at != std::ssize(file.bytes)) throw InputError("more bytes follow its end");
}

const void* Container::elements(const char* array, Index count, Index size) const {
  const auto found = arrays.find(array);
  if (found == arrays.end() || std::ssize(found->second) / size != count ||
      std::ssize(found->second) % size != 0)
    throw InputError(std::format("its array \"{}\" does not match its shape", array));
  return found->second.data();
}

ArrayToWrite ArrayToWrite::of(std::string name, const void* start, Index bytes) {
  return {std::move(name), bytes, [=](OutputFile& file) {
            file.write({static_cast<const char*>(start), static_cast<std::size_t>(bytes)});
          }};
}

void write_container(const std::string& path, OrderedJson header,
                     const std::vector<ArrayToWrite>& arrays) {
  OrderedJson& list = header["arrays"] = OrderedJson::array();
  for (const ArrayToWrite& array : arrays)
    list.push_back({{"name", array.name}, {"bytes", array.bytes}});
  const std::string text = header.dump(-1, ' ', false, Json::error_handler_t::replace);
  const Index length = std::ssize(text);

  OutputFile file(path);
  file.write(kContainerMagic);
  file.write({reinterpret_cast<const char*>(&length), sizeof length});
  file.write(text);
  Index at = kHeaderStart + length;
  for (const ArrayToWrite& array : arrays) {
    file.write(std::string(round_up(at, kArrayAlignment) - at, '\0'));
    array.write(file);
    at = round_up(at, kArrayAlignment) + array.bytes;
  }
  file.commit();
}

}  // namespace fastlogit
