#pragma once

#include <bit>
#include <cstddef>

#include "runtime/values/byte_search.h"

namespace pipec::rt {

/// The whole characters in the next 64 bytes of UTF-8, with a bit for each byte.
struct CharacterBlock {
  static constexpr std::size_t kWidth = 64;

  /// `bytes` is the start of a character, and `left` of them are text. All kWidth are read.
  [[gnu::always_inline]] static CharacterBlock at(const char* bytes, std::size_t left) {
    const Word in_text = low_bits(left);
    const Word past_ascii = range_mask<kWidth>(bytes, 0x80, 0xff) & in_text;
    if (past_ascii == 0) return {.starts = in_text, .strays = 0, .size = left < kWidth ? left : kWidth};

    const Word continues = range_mask<kWidth>(bytes, 0x80, 0xbf) & in_text;
    const Word before_80_to_8f = range_mask<kWidth>(bytes, 0x80, 0x8f) >> 1;
    const Word before_80_to_9f = range_mask<kWidth>(bytes, 0x80, 0x9f) >> 1;
    const Word overlong = (byte_mask<kWidth>(bytes, '\xe0') & before_80_to_9f) |
                          (byte_mask<kWidth>(bytes, '\xf0') & before_80_to_8f);
    const Word no_code_point = (byte_mask<kWidth>(bytes, '\xed') & ~before_80_to_9f) |
                               (byte_mask<kWidth>(bytes, '\xf4') & ~before_80_to_8f);
    const Word may_lead = continues >> 1 & ~overlong & ~no_code_point;

    // The first bytes of valid sequences of at least so many bytes.
    const Word four = may_lead & range_mask<kWidth>(bytes, 0xf0, 0xf4) & continues >> 2 & continues >> 3;
    const Word three = (may_lead & range_mask<kWidth>(bytes, 0xe0, 0xef) & continues >> 2) | four;
    const Word two = (may_lead & range_mask<kWidth>(bytes, 0xc2, 0xdf)) | three;
    const Word all_starts = ~(two << 1 | three << 2 | four << 3);

    // A sequence that starts in the last three bytes may go on past them, so it is left to the next block.
    const std::size_t size = left <= kWidth ? left : std::countr_zero(all_starts & ~low_bits(kWidth - 3));
    const Word starts = all_starts & low_bits(size);
    return {.starts = starts, .strays = starts & past_ascii & ~two, .size = size};
  }

  /// The offset of the character that has `index` others before it.
  [[gnu::always_inline]] std::size_t start_of(std::size_t index) const {
    std::size_t offset = 0;
    for (std::size_t step = kWidth / 2; step > 0; step /= 2) {
      const std::size_t before = std::popcount(starts & ((Word{1} << (offset + step)) - 1));
      offset += __builtin_unpredictable(before <= index) ? step : 0;
    }
    return offset;
  }

  Word starts;
  Word strays;  // The characters that are bytes of no valid sequence.
  std::size_t size;
};

}  // namespace pipec::rt
