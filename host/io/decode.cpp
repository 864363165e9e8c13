#include "io/decode.h"

#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <format>

#include "core/text.h"
#include "table/limits.h"
#include "table/origin.h"

namespace fastlogit {
namespace {

using namespace std::string_view_literals;

// A codec's `convert` takes what it can from the front of `in`, and returns the bytes that it
// wrote. `whole` says whether the stream could end here.

/// ISA-L inflates about twice as fast as zlib, and inflating is the one step that threads cannot
/// share.
struct Gzip {
  std::size_t convert(std::string_view& in, char* out, std::size_t room) {
    if (whole && in.empty()) return 0;
    if (whole) {  // One member may follow another.
      if (!in.starts_with("\x1F\x8B"))
        throw InputError("the gzip data is damaged: other bytes follow it");
      isal_inflate_init(&state);
      state.crc_flag = ISAL_GZIP;
    }
    state.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(in.data()));
    state.avail_in = in.size();
    state.next_out = reinterpret_cast<std::uint8_t*>(out);
    state.avail_out = room;
    if (isal_inflate(&state) < 0) throw InputError("the gzip data is damaged");
    in.remove_prefix(in.size() - state.avail_in);
    whole = state.block_state == ISAL_BLOCK_FINISH;
    return room - state.avail_out;
  }

  inflate_state state{};
  bool whole = true;
};

struct Zstd {
  std::size_t convert(std::string_view& in, char* out, std::size_t room) {
    if (whole && in.empty()) return 0;
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out, room, 0};
    const std::size_t status = ZSTD_decompressStream(context.get(), &to, &from);
    if (ZSTD_isError(status) != 0) {
      throw InputError(std::format("the zstd data cannot be read: {}", ZSTD_getErrorName(status)));
    }
    in.remove_prefix(from.pos);
    whole = status == 0;
    return to.pos;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool whole = false;
};

struct Iconv {
  explicit Iconv(const std::string& encoding) : name(encoding) {
    // After "//" come flags, such as one that drops invalid bytes.
    const bool plain = !encoding.empty() && !encoding.contains('/');
    iconv_t opened = plain ? iconv_open("UTF-8", encoding.c_str()) : nullptr;
    if (!plain || reinterpret_cast<std::intptr_t>(opened) == -1) {
      throw InputError(std::format("--encoding {}: there is no such encoding; iconv -l lists them",
                                   quote(encoding)));
    }
    converter.reset(opened);
  }

  std::size_t convert(std::string_view& in, char* out, std::size_t room) {
    char* from = const_cast<char*>(in.data());
    char* to = out;
    std::size_t left = in.size();
    // With no input, iconv writes any character that it has held back.
    const bool failed =
        iconv(converter.get(), in.empty() ? nullptr : &from, &left, &to, &room) == SIZE_MAX;
    line += std::count(out, to, '\n');
    if (failed && (errno == EILSEQ || (errno == EINVAL && left == in.size()))) {
      throw InputError(
          std::format("line {}: the bytes are not valid for --encoding {}", line, quote(name)));
    }
    in.remove_prefix(in.size() - left);
    return to - out;
  }

  std::string name;
  std::unique_ptr<void, decltype(&iconv_close)> converter{nullptr, iconv_close};
  Index line = 1;
  bool whole = true;
};

/// ISA-L reads a gzip header rightly only if it comes whole.
constexpr std::size_t kLongestHeader = 4096;

template <class Codec>
Input through(std::shared_ptr<Codec> codec, Input input) {
  const auto inner = std::make_shared<Input>(std::move(input));
  return {inner->name(), [=, allowed = kFreeExpansion](char* out, std::size_t room) mutable {
            for (;;) {
              std::string_view in = inner->peek(kLongestHeader);
              const std::size_t before = in.size();
              const std::size_t made = blaming(inner->name(), [&] {
                return codec->convert(in, out, std::min<std::size_t>(room, 1 << 20));
              });
              const auto taken = static_cast<Index>(before - in.size());
              inner->skip(taken);
              allowed += kMostExpansion * taken - static_cast<Index>(made);
              if (allowed < 0) {
                throw InputError(std::format(
                    "{}: it decompresses to more than the limit of {} MiB plus {} times its size; "
                    "to read it anyway, decompress it first",
                    inner->name(), kFreeExpansion >> 20, kMostExpansion));
              }
              if (made > 0 || (taken == 0 && codec->whole)) return made;
              if (taken == 0) throw InputError(inner->name() + ": the compressed data is cut off");
            }
          }};
}

}  // namespace

Input decompressed(Input input) {
  const std::string_view start = input.peek(6);
  if (start.starts_with("\x1F\x8B")) return through(std::make_shared<Gzip>(), std::move(input));
  // pzstd starts with a skippable frame.
  if (start.starts_with("\x28\xB5\x2F\xFD") || start.starts_with("\x50\x2A\x4D\x18")) {
    return through(std::make_shared<Zstd>(), std::move(input));
  }
  for (const auto& [magic, kind] :
       {std::pair("PK\3\4"sv, "a zip archive or a workbook"),
        std::pair("\xFD"
                  "7zXZ"sv,
                  "xz data"),
        std::pair("BZh91AY"sv, "bzip2 data"), std::pair("\xD0\xCF\x11\xE0"sv, "a workbook")}) {
    if (!start.starts_with(magic)) continue;
    throw InputError(
        std::format("{}: this is {}; give CSV, LIBSVM, .npy or Parquet, plain or in gzip or zstd",
                    input.name(), kind));
  }
  return input;
}

Input as_utf8(Input input, const std::string& encoding) {
  return through(std::make_shared<Iconv>(encoding), std::move(input));
}

}  // namespace fastlogit
