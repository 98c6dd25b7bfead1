// Values that lie a fixed number of words apart, as one field of some rows does.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "runtime/memory/row_layout.h"

namespace pipec::rt {

template <typename WordType>
struct Strided {
  WordType* first;
  std::size_t stride;

  WordType* operator[](std::size_t index) const { return first + index * stride; }
};

/// Copies `count` values of `words` words each.
inline void copy_strided(Strided<Word> to, Strided<const Word> from, std::size_t count, std::size_t words) {
  if (words == 0) return;  // Values of no words may lie nowhere.
  if (to.stride == words && from.stride == words) {
    std::copy_n(from.first, count * words, to.first);
    return;
  }
  with_row_width(words, [=](auto width) {
#pragma clang loop vectorize(disable) unroll_count(4)
    for (std::size_t i = 0; i < count; ++i) std::memcpy(to[i], from[i], width * sizeof(Word));
  });
}

/// Copies single words past the cache, so that their memory need not be read first. Other threads may see
/// them only after a full fence.
inline void stream_words(Word* to, Strided<const Word> from, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) __builtin_nontemporal_store(*from[i], to + i);
}

}  // namespace pipec::rt
