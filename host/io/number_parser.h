#pragma once

#include <fast_float/fast_float.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace fastlogit {

/// Reads numbers in one piece of text, rounded correctly.
class NumberParser {
 public:
  explicit NumberParser(std::string_view text, char mark = '.')
      : text_(text), options_(fast_float::chars_format::general, mark) {}

  /// Returns the end of the number that starts at `at`, or null if none does.
  const char* operator()(const char* at, double& value) const {
#ifdef __SSE2__
    if (at - text_.begin() > kBytes && text_.end() - at >= kBytes) {
      if (const char* stop = short_decimal(at, value)) return stop;
    }
#endif
    return any_number(at, value);
  }

 private:
#ifdef __SSE2__
  static constexpr int kBytes = 16;

  static __m128i load(const char* at) {
    return _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
  }

  /// All ones in the last `count` bytes.
  static __m128i last_bytes(int count) {
    static constexpr auto kRamp = [] {
      std::array<char, 2 * kBytes> ramp{};
      for (int k = kBytes; k < 2 * kBytes; ++k) ramp[k] = -1;
      return ramp;
    }();
    return load(&kRamp[count]);
  }

  /// fast_float's time goes in mispredicted branches on the sign and on each digit. This takes a
  /// number of under 16 bytes with none. Its digits and a power of ten are both exact, so one
  /// division rounds correctly.
  const char* short_decimal(const char* at, double& value) const {
    static constexpr auto kPowers = [] {
      std::array<double, 2 * kBytes> powers{};
      for (int k = 0; k < kBytes; ++k)
        powers[kBytes + k] = -(powers[k] = k == 0 ? 1 : 10 * powers[k - 1]);
      return powers;
    }();
    const __m128i bytes = load(at);
    const unsigned negative = *at == '-' ? 1 : 0;
    // The sum wraps so that the digits, and only they, are the ten lowest signed bytes.
    const unsigned others =
        ~negative & ~_mm_movemask_epi8(_mm_cmplt_epi8(
                        _mm_add_epi8(bytes, _mm_set1_epi8(0x80 - '0')), _mm_set1_epi8(-128 + 10)));
    const unsigned mark =
        others & -others &
        _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(options_.decimal_point)));
    const int size = __builtin_ctz(others ^ mark);
    const int marks = mark != 0 ? 1 : 0;
    const int count = size - marks - static_cast<int>(negative);
    if (size == kBytes || count == 0 || (at[size] | 0x20) == 'e') return nullptr;
    const int places = size - __builtin_ctz(others) - marks;

    // Two loads that end at the number's end, one byte apart, close the gap that the mark leaves.
    const __m128i fraction = last_bytes(places);
    const char* stop = at + size;
    __m128i digits = _mm_or_si128(_mm_and_si128(fraction, load(stop - kBytes)),
                                  _mm_andnot_si128(fraction, load(stop - kBytes - marks)));
    digits = _mm_and_si128(_mm_and_si128(digits, _mm_set1_epi8(0x0F)), last_bytes(count));
    digits = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
    digits = _mm_madd_epi16(digits, _mm_set1_epi32(1 << 16 | 100));
    digits = _mm_madd_epi16(_mm_packs_epi32(digits, digits), _mm_set1_epi32(1 << 16 | 10000));
    const __m128d halves = _mm_cvtepi32_pd(digits);
    value = (halves[0] * 1e8 + halves[1]) / kPowers[negative * kBytes + places];
    return stop;
  }
#endif

  [[gnu::noinline]] const char* any_number(const char* at, double& value) const {
    if (text_.end() - at > 1 && at[0] == '+' && at[1] != '-') ++at;
    const auto [stop, error] = fast_float::from_chars_advanced(at, text_.end(), value, options_);
    return error == std::errc() ? stop : nullptr;
  }

  std::string_view text_;
  fast_float::parse_options options_;
};

}  // namespace fastlogit
