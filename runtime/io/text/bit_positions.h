// Turning a mask of bytes into a list of offsets. Both forms append `base + i` for each set bit i, and write
// up to 16 more past the end: a loop of exactly as many steps as there are bits would be mispredicted in most
// blocks.
#pragma once

#include <bit>
#include <cstdint>

#include "runtime/abi/value.h"
#include "runtime/io/text/instruction_sets.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace pipec::rt {

/// Each bit becomes the parity of the bits up to it.
PIPE_INLINE Word prefix_parity(Word bits) {
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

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

#if defined(__x86_64__)

PIPE_AVX512 inline std::uint32_t* compress_bit_positions(std::uint32_t* out, std::uint32_t base, Word bits) {
  const __m512i numbers =
      _mm512_set_epi64(0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
                       0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
  __m512i packed = _mm512_mask_compress_epi8(numbers, bits, numbers);
  std::uint32_t* const end = out + std::popcount(bits);
  while (true) {
    const __m512i offsets = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed));
    _mm512_storeu_si512(out, _mm512_add_epi32(offsets, _mm512_set1_epi32(static_cast<int>(base))));
    if ((out += 16) >= end) [[likely]] {
      return end;
    }
    packed = _mm512_alignr_epi32(packed, packed, 4);
  }
}

#else

inline constexpr auto compress_bit_positions = append_bit_positions<1>;

#endif

}  // namespace pipec::rt
