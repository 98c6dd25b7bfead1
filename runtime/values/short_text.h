// An inline String as a 128-bit number. These never take its address, so it stays in registers, and a literal
// folds away.
#pragma once

#include <array>
#include <cstddef>

#include "runtime/abi/value.h"

namespace pipec::rt {

using Wide = unsigned __int128;

/// The bytes of an inline String, without its size.
inline Wide inline_bytes(const String& text) {
  return Wide{text.size_and_flags << 8 >> 8} << 64 | reinterpret_cast<Word>(text.data);
}

inline String inline_string(Wide bytes, std::size_t size) {
  return {
      {reinterpret_cast<void*>(static_cast<Word>(bytes)), static_cast<Word>(bytes >> 64) | Word{size} << 56}};
}

/// Bits for the first `size` bytes, up to 15. A load is quicker than a 128-bit shift.
inline Wide first_bytes(std::size_t size) {
  static constexpr auto kMasks = [] {
    std::array<Wide, 16> masks{};
    for (std::size_t i = 0; i < masks.size(); ++i) masks[i] = (Wide{1} << (8 * i)) - 1;
    return masks;
  }();
  return kMasks[size];
}

/// Has the top bit of each byte that is `wanted`.
inline Word equal_bytes(Word bytes, char wanted) {
  constexpr Word kEachByte = 0x0101010101010101;
  constexpr Word kLowBits = 0x7f * kEachByte;
  const Word differences = bytes ^ static_cast<unsigned char>(wanted) * kEachByte;
  return ~(((differences & kLowBits) + kLowBits) | differences | kLowBits);
}

/// Deletes each `unwanted` byte, which is not zero, of an inline String.
[[gnu::always_inline]] inline String without_byte(const String& text, char unwanted) {
  Wide bytes = inline_bytes(text);
  Wide hits = Wide{equal_bytes(static_cast<Word>(bytes >> 64), unwanted)} << 64 |
              equal_bytes(static_cast<Word>(bytes), unwanted);
  std::size_t size = text.size_and_flags >> 56;
  for (; hits != 0; hits = (hits & (hits - 1)) >> 8, --size) {
    const Wide before = ((hits - 1) & ~hits) >> 7;
    bytes = (bytes & before) | (bytes >> 8 & ~before);
  }
  return inline_string(bytes, size);
}

}  // namespace pipec::rt
