#pragma once

#include <bit>
#include <cstdint>

#include "runtime/abi/value.h"

namespace pipec::rt {

/// Appends `base + i` for each set bit i. It writes `Stride` at a time, past the end too, since a loop of
/// exactly as many steps as there are bits would be mispredicted in most blocks.
template <int Stride>
[[gnu::always_inline]] inline std::uint32_t* append_bit_positions(std::uint32_t* out, std::uint32_t base,
                                                                  Word bits) {
  std::uint32_t* const end = out + std::popcount(bits);
  do {
#pragma clang loop unroll(full) vectorize(disable)
    for (int i = 0; i < Stride; ++i) {
      // Volatile keeps these stores from being gathered into a vector, which is slower.
      static_cast<volatile std::uint32_t*>(out)[i] = base + std::countr_zero(bits);
      bits &= bits - 1;
    }
    out += Stride;
  } while (bits != 0);
  return end;
}

}  // namespace pipec::rt
