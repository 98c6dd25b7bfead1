// Each Scanner's `stops` has a bit for each of kWidth bytes, set for those that are not ASCII members of a
// set.
#pragma once

#include "runtime/abi/value.h"
#include "runtime/values/regex/character_set.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace pipec::rt::regex {

struct PortableScanner {
  static constexpr int kWidth = 1;

  static Word stops(const char* at, const ByteSet& set) {
    return (*at & 0x80) != 0 || !set.contains(*at) ? 1 : 0;
  }
};

#if defined(__x86_64__)

/// Byte i has bit i alone. A shuffle gives zero for a byte with its top bit set, which is how those stop.
inline constexpr auto kColumnBits = static_cast<long long>(0x8040201008040201);

inline __m128i rows_of(const ByteSet& set) {
  return _mm_load_si128(reinterpret_cast<const __m128i*>(set.rows.data()));
}

struct Avx2Scanner {
  static constexpr int kWidth = 32;

  [[gnu::target("avx2")]] static Word stops(const char* at, const ByteSet& set) {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at));
    const __m256i rows = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(rows_of(set)), bytes);
    const __m256i columns = _mm256_shuffle_epi8(
        _mm256_set1_epi64x(kColumnBits), _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(7)));
    const __m256i outside = _mm256_cmpeq_epi8(_mm256_and_si256(rows, columns), _mm256_setzero_si256());
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(outside));
  }
};

struct Avx512Scanner {
  static constexpr int kWidth = 64;

  [[gnu::target("avx512bw")]] static Word stops(const char* at, const ByteSet& set) {
    const __m512i bytes = _mm512_loadu_si512(at);
    const __m512i rows = _mm512_shuffle_epi8(_mm512_broadcast_i32x4(rows_of(set)), bytes);
    const __m512i columns = _mm512_shuffle_epi8(
        _mm512_set1_epi64(kColumnBits), _mm512_and_si512(_mm512_srli_epi16(bytes, 4), _mm512_set1_epi8(7)));
    return _mm512_testn_epi8_mask(rows, columns);
  }
};

#endif

}  // namespace pipec::rt::regex
