// The steps of `hash` (value_ops.h), for tables that know the layout of their keys. A value's hash is its
// leaves' steps in order, each seeded with the one before: a pair of Ints has hash_word(b, hash_word(a)).
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/abi/value.h"

namespace pipec::rt {

inline Word load_word(const void* bytes) {
  Word word = 0;
  __builtin_memcpy(&word, bytes, sizeof word);
  return word;
}

/// The two halves of the full product, folded together.
inline Word folded_multiply(Word a, Word b) {
  const auto product = static_cast<unsigned __int128>(a) * b;
  return static_cast<Word>(product) ^ static_cast<Word>(product >> 64);
}

/// Of an inline String, given its two words.
inline Word hash_inline_string(Word low, Word high, Word seed = 0) {
  return folded_multiply(low ^ seed ^ 0xa4093822299f31d0, high ^ 0x9e3779b97f4a7c15);
}

/// Of an Int, a Bool, a Date, a Timestamp, or the `canonical_float` of a Float.
inline Word hash_word(Word word, Word seed = 0) {
  return hash_inline_string(word, 0, seed);
}

inline Word hash_string(const String& text, Word seed = 0) {
  if (text.is_inline())
    return hash_inline_string(reinterpret_cast<Word>(text.data), text.size_and_flags, seed);
  const char* bytes = static_cast<const char*>(text.data);
  const char* last = bytes + text.size() - 16;
  seed = hash_word(text.size(), seed);
  for (; bytes < last; bytes += 16) seed = hash_inline_string(load_word(bytes), load_word(bytes + 8), seed);
  return hash_inline_string(load_word(last), load_word(last + 8), seed);
}

/// Makes every bit of a hash depend on all others, for uses that need more than an even spread.
inline Word avalanche(Word hash) {
  return hash_word(hash_word(hash));
}

/// The same bits for Floats that are equal as keys: one zero and one NaN.
inline Word canonical_float(Word bits) {
  constexpr Word kInfinity = 0x7ff0000000000000;
  constexpr Word kNan = 0x7ff8000000000000;
  const Word magnitude = bits << 1 >> 1;
  return magnitude > kInfinity ? kNan : magnitude == 0 ? 0 : bits;
}

/// Orders as an unsigned number in the way that the Float does as a key.
inline Word float_order(Word bits) {
  bits = canonical_float(bits);
  return bits ^ (static_cast<Word>(static_cast<std::int64_t>(bits) >> 63) | Word{1} << 63);
}

}  // namespace pipec::rt
