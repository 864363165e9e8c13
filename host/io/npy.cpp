#include "io/npy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <format>
#include <vector>

#include "core/arithmetic.h"
#include "core/text.h"
#include "fastlogit/error.h"
#include "io/table_file.h"

namespace fastlogit {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

/// The text after `'key':`, from its first character that is not a space.
std::string_view value_of(std::string_view header, const char* key) {
  const std::size_t colon = header.find(':', header.find(key));
  const std::size_t start = colon == header.npos ? colon : header.find_first_not_of(' ', colon + 1);
  if (start == header.npos) throw InputError(std::format("the .npy header has no '{}'", key));
  return header.substr(start);
}

std::vector<Index> parse_shape(std::string_view text) {
  if (text[0] != '(' || !text.contains(')')) throw InputError("the .npy shape is damaged");
  std::vector<Index> shape;
  const char* at = text.data() + 1;
  const char* end = text.data() + text.find(')');
  while (at < end) {
    const auto [stop, error] = std::from_chars(at, end, shape.emplace_back());
    if (error != std::errc() || shape.back() < 0) throw InputError("the .npy shape is damaged");
    at = std::find_if(stop, end, [](char c) { return c != ',' && c != ' ' && c != 'L'; });
  }
  return shape;
}

/// Calls `function` with a zero of the element's type. Returns false if there is no such type.
template <class Function>
bool with_element(char kind, int bytes, const Function& function) {
  const auto attempt = [&](char its_kind, auto... zeros) {
    return kind == its_kind && ((bytes == sizeof(zeros) && (function(zeros), true)) || ...);
  };
  return attempt('f', float{}, double{}) || attempt('b', std::uint8_t{}) ||
         attempt('i', std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{}) ||
         attempt('u', std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
}

void parse_type(std::string_view text, NpyArray& array) {
  const std::string_view type = text.substr(1, text.find(text[0], 1) - 1);
  if (type.size() == 3) {
    array.swapped = type[0] == (std::endian::native == std::endian::little ? '>' : '<');
    array.kind = type[1];
    array.element_bytes = type[2] - '0';
  }
  if (type.size() != 3 || !with_element(array.kind, array.element_bytes, [](auto /*zero*/) {})) {
    throw InputError(
        std::format("the array's type is {}; save it as float32, float64, integers or booleans",
                    text[0] == '[' ? "a record" : quote(type)));
  }
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(kMagic); }

NpyArray NpyArray::parse(std::string_view bytes) {
  if (!is_npy(bytes)) throw InputError("this is not a .npy file");
  const auto byte = [&](std::size_t at) -> std::size_t {
    if (at >= bytes.size()) throw InputError("the file is cut off in its .npy header");
    return static_cast<unsigned char>(bytes[at]);
  };
  const std::size_t version = byte(6);
  if (version < 1 || version > 3) {
    throw InputError(std::format(".npy version {} is not one of 1, 2 and 3", version));
  }
  const std::size_t start = version == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t at = start; at-- > 8;) length = length << 8 | byte(at);
  byte(start + length - 1);
  const std::string_view header = bytes.substr(start, length);

  NpyArray array;
  parse_type(value_of(header, "descr"), array);
  const std::vector<Index> shape = parse_shape(value_of(header, "shape"));
  array.dimensions = static_cast<int>(shape.size());
  if (shape.empty() || shape.size() > 2) {
    throw InputError(std::format("the array has {} dimensions, not 1 or 2", shape.size()));
  }
  const Index rows = shape[0];
  const Index columns = shape.size() == 2 ? shape[1] : 1;
  if (rows == 0 || columns == 0) throw InputError("the array is empty");
  const auto present = static_cast<Index>(bytes.size() - start - length);
  const Index whole_rows = present / array.element_bytes / columns;
  if (whole_rows < rows) {
    throw InputError(
        std::format("the file is cut off: it has bytes for {} of its {} rows", whole_rows, rows));
  }
  if (present > rows * columns * array.element_bytes) {
    throw InputError("more bytes follow the array; a .npy file must hold one array");
  }
  const bool by_column = value_of(header, "fortran_order").starts_with("True");
  const bool single = array.kind == 'f' && array.element_bytes == 4;
  array.view = {bytes.data() + start + length,
                single ? Precision::float32 : Precision::float64,
                rows,
                columns,
                by_column ? Layout::column_major : Layout::row_major,
                by_column ? rows : columns};
  return array;
}

std::string npy_header(Precision precision, const std::vector<Index>& shape) {
  constexpr std::size_t kLength = 118;  // With the 10 bytes before it, two whole cache lines.
  std::string text =
      std::format("{{'descr': '{}f{}', 'fortran_order': False, 'shape': (",
                  std::endian::native == std::endian::little ? '<' : '>', bytes_of(precision));
  for (const Index extent : shape) text += std::format("{}, ", extent);
  return std::format("{}\x01{:c}{:c}{:c}{:<{}}\n", kMagic, 0, kLength, 0, text + "), }",
                     kLength - 1);
}

bool NpyArray::native() const {
  return kind == 'f' && !swapped &&
         reinterpret_cast<std::uintptr_t>(view.data) % element_bytes == 0;
}

template <Real T>
void NpyArray::convert(Index first, Index step, Index count, T* out) const {
  with_element(kind, element_bytes, [&]<class Element>(Element /*zero*/) {
    const char* from = static_cast<const char*>(view.data) + first * sizeof(Element);
    for (Index i = 0; i < count; ++i) {
      std::array<char, sizeof(Element)> raw;
      std::memcpy(raw.data(), from + i * step * sizeof(Element), sizeof(Element));
      if (swapped) std::ranges::reverse(raw);
      out[i] = static_cast<T>(std::bit_cast<Element>(raw));
    }
  });
}

template void NpyArray::convert(Index, Index, Index, float*) const;
template void NpyArray::convert(Index, Index, Index, double*) const;

}  // namespace fastlogit
