#pragma once

#include <string_view>

namespace fastlogit {

/// Gives the bytes to every reader, as a data file and as a model. They may refuse them with
/// InputError. Whatever trains must make a valid model, which must then read the same bytes.
/// Returns whether any reader took them.
bool try_readers(std::string_view bytes);

}  // namespace fastlogit
