// Loops over rows whose width is known only at run time, compiled once for each small width.
#pragma once

#include <cstddef>
#include "runtime/memory/row_layout.h"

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

/// Copies `words` words from `source(i)` to the i-th of `count` rows, which lie `stride` words apart.
template <typename Source>
void gather_words(Word* rows, std::size_t stride, std::size_t count, std::size_t words, Source source) {
  with_row_width(words, [=](auto width) {
    for (std::size_t i = 0; i < count; ++i) copy_words(rows + i * stride, source(i), width);
  });
}

}  // namespace pipec::rt
