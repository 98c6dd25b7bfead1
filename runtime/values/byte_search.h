// Searching text with vector instructions. These read up to kReadPadding bytes past the end of the text, so
// they take padded buffers and long Strings, but not an inline String or a std::string.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/abi/value.h"

namespace pipec::rt {

/// Bit i says whether `bytes[i]` lies in [low, high]. Width is 16, 32 or 64.
template <int Width>
[[gnu::always_inline]] inline Word range_mask(const char* bytes, unsigned char low, unsigned char high) {
  using Bytes [[clang::ext_vector_type(Width)]] = unsigned char;
  using Bits [[clang::ext_vector_type(Width)]] = bool;
  Bytes block;
  __builtin_memcpy(&block, bytes, Width);
  const Bits hits = __builtin_convertvector(block - low <= static_cast<unsigned char>(high - low), Bits);
  return __builtin_bit_cast(unsigned _BitInt(Width), hits);
}

/// Bit i says whether `bytes[i]` is `wanted`.
template <int Width>
[[gnu::always_inline]] inline Word byte_mask(const char* bytes, char wanted) {
  return range_mask<Width>(bytes, static_cast<unsigned char>(wanted), static_cast<unsigned char>(wanted));
}

/// The lowest `count` bits, or all of them.
inline Word low_bits(std::size_t count) {
  return count >= 64 ? ~Word{0} : (Word{1} << count) - 1;
}

/// The first `wanted` in [from, end), or else `end`.
inline const char* find_byte(const char* from, const char* end, char wanted) {
  for (; from < end; from += 32) {
    if (const Word hits = byte_mask<32>(from, wanted)) {
      from += __builtin_ctzll(hits);
      break;
    }
  }
  return from < end ? from : end;
}

/// The start of the first `needle` within [from, end), or else null. Takes linear time, whatever the needle.
const char* find_text(const char* from, const char* end, std::string_view needle);
/// As `find_text`, for the last one.
const char* find_last_text(const char* from, const char* end, std::string_view needle);

}  // namespace pipec::rt
