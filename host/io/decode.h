// Streams that turn one kind of bytes into another.
#pragma once

#include "io/input.h"

namespace fastlogit {

/// The stream itself, unless it starts as gzip or zstd does.
Input decompressed(Input input);

/// Throws InputError if iconv does not know the encoding.
Input as_utf8(Input input, const std::string& encoding);

}  // namespace fastlogit
