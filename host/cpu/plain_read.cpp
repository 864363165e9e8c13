#include "cpu/plain_read.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/plain_read.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <algorithm>
#include <atomic>

#include "core/arithmetic.h"
#include "core/threads.h"

HWY_BEFORE_NAMESPACE();
namespace fastlogit::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

std::uint32_t read_words(const std::uint32_t* words, Index count, int streams) {
  constexpr Index kStep = 32;  // Two cache lines from a stream at a time.
  const hn::ScalableTag<std::uint32_t> d;
  constexpr Index kLanes = hn::MaxLanes(d);
  const Index length = count / (streams * kStep) * kStep;
  auto all = hn::Zero(d);
  for (Index i = 0; i < length; i += kStep) {
    for (Index s = 0; s < streams; ++s) {
      auto step = hn::Zero(d);
      for (Index j = 0; j < kStep; j += kLanes) {
        step = hn::Xor(step, hn::LoadU(d, words + s * length + i + j));
      }
      all = hn::Xor(all, step);
    }
  }
  HWY_ALIGN std::uint32_t lanes[kLanes];
  hn::Store(all, d, lanes);
  std::uint32_t checksum = 0;
  for (const std::uint32_t lane : lanes) checksum ^= lane;
  for (Index i = streams * length; i < count; ++i) checksum ^= words[i];
  return checksum;
}

}  // namespace fastlogit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fastlogit {
namespace cpu {

HWY_EXPORT(read_words);
std::uint32_t read_words(const std::uint32_t* words, Index count, int streams) {
  return HWY_DYNAMIC_DISPATCH(read_words)(words, count, streams);
}

}  // namespace cpu

std::uint32_t plain_read(std::span<const std::byte> memory, int threads, int streams) {
  const auto* words = reinterpret_cast<const std::uint32_t*>(memory.data());
  const auto count = static_cast<Index>(memory.size() / sizeof(std::uint32_t));
  const Index size = round_up(std::max<Index>(count / (Index{16} * threads), 1), 32 << 10);
  std::atomic<std::uint32_t> checksum = 0;
  parallel_for(divide_up(count, size), threads, [&](Index task, int /*worker*/) {
    checksum ^= cpu::read_words(words + task * size, std::min(size, count - task * size), streams);
  });
  return checksum;
}

}  // namespace fastlogit
#endif
