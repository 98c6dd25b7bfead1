// Loops over rows whose width is known only at run time, compiled once for each small width.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "runtime/memory/strided.h"

namespace pipec::rt {

template <typename Width>
void copy_words(Word* __restrict target, const Word* __restrict source, Width width) {
  for (std::size_t i = 0; i < width; ++i) target[i] = source[i];
}

template <typename Width>
bool same_words(const Word* a, const Word* b, Width width) {
  Word difference = 0;
  for (std::size_t i = 0; i < width; ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

/// Of two Strings. It expects equality, so it compares 16 bytes at a time to the end, with no call.
inline constexpr auto same_string = [](const Word* a, const Word* b) {
  if (((a[1] ^ b[1]) & ~kOwnedBit) != 0) return false;
  if (as_string(a).is_inline()) return a[0] == b[0];
  const std::string_view left = as_string(a).view();
  const char* right = as_string(b).bytes();
  const auto difference_at = [&](std::size_t at) {
    return (load_word(&left[at]) ^ load_word(right + at)) |
           (load_word(&left[at + 8]) ^ load_word(right + at + 8));
  };
  const std::size_t last = left.size() - 16;
  Word difference = difference_at(0) | difference_at(last);
  for (std::size_t at = 16; at < last; at += 16) difference |= difference_at(at);
  return difference == 0;
};

/// Copies `words` words from `source(i)` to the i-th of `count` rows, which lie `stride` words apart.
template <typename Source>
void gather_words(Word* rows, std::size_t stride, std::size_t count, std::size_t words, Source source) {
  with_row_width(words, [=](auto width) {
    for (std::size_t i = 0; i < count; ++i) copy_words(rows + i * stride, source(i), width);
  });
}

/// Copies value i, of `words` words, to `target + cursors[groups[i]]`, and advances that cursor.
inline void distribute_words(Strided<const Word> values, std::span<const std::uint32_t> groups,
                             std::size_t words, std::size_t* cursors, Word* target) {
  with_row_width(words, [=](auto width) {
    for (std::size_t i = 0; i < groups.size(); ++i) {
      std::size_t& cursor = cursors[groups[i]];
      copy_words(target + std::exchange(cursor, cursor + width), values[i], width);
    }
  });
}

}  // namespace pipec::rt
