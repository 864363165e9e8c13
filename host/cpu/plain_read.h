#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace fastlogit {

/// The memory ceiling that a pass is measured against: reads all of `memory`, on `streams` distant
/// streams a thread, and does next to nothing with it. Returns the XOR of its 32-bit words.
std::uint32_t plain_read(std::span<const std::byte> memory, int threads, int streams);

}  // namespace fastlogit
