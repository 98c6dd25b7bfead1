// Radix sorts read a String as a run of words, its digits, that order as it does.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "runtime/abi/value.h"
#include "runtime/values/hashing.h"

namespace pipec::rt {

inline constexpr std::size_t kBytesPerDigit = 7;

/// Seven bytes from `byte` on, big-endian and padded with zeros, and then how many remain, up to eight.
inline Word string_digit(const String& text, std::size_t byte) {
  byte = std::min(byte, text.size());
  const std::size_t remaining = std::min(text.size() - byte, kBytesPerDigit + 1);
  const std::size_t start = text.is_inline() ? std::min(byte, sizeof(Word)) : byte;
  const Word bytes = std::byteswap(load_word(text.bytes() + start)) << 8 * (byte - start);
  return (bytes & ~(~Word{0} >> 8 * std::min(remaining, kBytesPerDigit))) | remaining;
}

}  // namespace pipec::rt
