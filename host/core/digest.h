// Digests that tell whether data has changed by accident. They are XXH3, and no proof against
// intent.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/backend.h"

namespace fastlogit {

std::uint64_t digest_of(std::string_view bytes, std::uint64_t seed = 0);

/// The sum of each row's digest, with its label, weight and number. So those of runs of rows add
/// up, and the order in memory of a dense matrix plays no part.
std::uint64_t digest_of(const Problem& problem, Index first_row, int threads);

}  // namespace fastlogit
