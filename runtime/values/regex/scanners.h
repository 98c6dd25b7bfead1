// Each Scanner tests kWidth bytes at once, and gives a bit for each. `stops` sets it for those that are not
// ASCII members of a set, and `branch_starts` for those at which some branch may begin, reading three bytes
// more.
#pragma once

#include "runtime/abi/value.h"
#include "runtime/values/regex/program.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace pipec::rt::regex {

struct PortableScanner {
  static constexpr int kWidth = 1;

  static Word stops(const char* at, const ByteSet& set) {
    return (*at & 0x80) != 0 || !set.contains(*at) ? 1 : 0;
  }

  static Word branch_starts(const char* at, const BranchFilter& filter) {
    unsigned branches = 0xff;
    for (const BranchFilter::Halves& halves : filter.bytes) {
      const auto byte = static_cast<unsigned char>(*at++);
      branches &= halves.low[byte & 15] & halves.high[byte >> 4];
    }
    return branches != 0 ? 1 : 0;
  }
};

#if defined(__x86_64__)

/// Byte i has bit i alone. A shuffle gives zero for a byte with its top bit set, which is how those stop.
inline constexpr auto kColumnBits = static_cast<long long>(0x8040201008040201);

inline __m128i load_table(const std::array<std::uint8_t, 16>& table) {
  return _mm_load_si128(reinterpret_cast<const __m128i*>(table.data()));
}

struct Avx2Scanner {
  static constexpr int kWidth = 32;

  [[gnu::target("avx2")]] static Word stops(const char* at, const ByteSet& set) {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at));
    const __m256i rows = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_table(set.rows)), bytes);
    const __m256i columns = _mm256_shuffle_epi8(
        _mm256_set1_epi64x(kColumnBits), _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(7)));
    const __m256i outside = _mm256_cmpeq_epi8(_mm256_and_si256(rows, columns), _mm256_setzero_si256());
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(outside));
  }

  [[gnu::target("avx2")]] static Word branch_starts(const char* at, const BranchFilter& filter) {
    const __m256i half = _mm256_set1_epi8(15);
    __m256i branches = _mm256_set1_epi8(-1);
    for (const BranchFilter::Halves& halves : filter.bytes) {
      const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at++));
      branches &= _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_table(halves.low)), bytes & half);
      branches &= _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_table(halves.high)),
                                      _mm256_srli_epi16(bytes, 4) & half);
    }
    return ~static_cast<std::uint32_t>(
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(branches, _mm256_setzero_si256())));
  }
};

struct Avx512Scanner {
  static constexpr int kWidth = 64;

  [[gnu::target("avx512bw")]] static Word stops(const char* at, const ByteSet& set) {
    const __m512i bytes = _mm512_loadu_si512(at);
    const __m512i rows = _mm512_shuffle_epi8(_mm512_broadcast_i32x4(load_table(set.rows)), bytes);
    const __m512i columns = _mm512_shuffle_epi8(
        _mm512_set1_epi64(kColumnBits), _mm512_and_si512(_mm512_srli_epi16(bytes, 4), _mm512_set1_epi8(7)));
    return _mm512_testn_epi8_mask(rows, columns);
  }

  [[gnu::target("avx512bw")]] static Word branch_starts(const char* at, const BranchFilter& filter) {
    const __m512i half = _mm512_set1_epi8(15);
    __m512i branches = _mm512_set1_epi8(-1);
    for (const BranchFilter::Halves& halves : filter.bytes) {
      const __m512i bytes = _mm512_loadu_si512(at++);
      branches &= _mm512_shuffle_epi8(_mm512_broadcast_i32x4(load_table(halves.low)), bytes & half);
      branches &= _mm512_shuffle_epi8(_mm512_broadcast_i32x4(load_table(halves.high)),
                                      _mm512_srli_epi16(bytes, 4) & half);
    }
    return _mm512_test_epi8_mask(branches, branches);
  }
};

#endif

}  // namespace pipec::rt::regex
