#include "runtime/values/byte_search.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

#include "runtime/values/vector_dispatch.h"

namespace pipec::rt {
namespace {

// Text that keeps nearly matching would take quadratic time. So a search may compare only so many bytes in
// vain, and past that is handed to the C library's two-way algorithm.
constexpr std::ptrdiff_t kFirstAllowance = 1024;
constexpr std::ptrdiff_t kAllowancePerBlock = 256;

/// Of 64 places, those where both the first and the last byte of the needle agree.
[[gnu::always_inline]] inline Word candidates(const char* from, const char* needle, std::size_t size) {
  return byte_mask<64>(from, needle[0]) & byte_mask<64>(from + size - 1, needle[size - 1]);
}

PIPE_VECTORIZED const char* find_by_ends(const char* from, const char* end, const char* needle,
                                         std::size_t size) {
  const char* const last_start = end - size;
  std::ptrdiff_t allowance = kFirstAllowance;
  for (; from <= last_start; from += 64, allowance += kAllowancePerBlock) {
    for (Word hits = candidates(from, needle, size); hits != 0; hits &= hits - 1) {
      const char* candidate = from + __builtin_ctzll(hits);
      if (candidate > last_start) return nullptr;
      if (size <= 2 || std::memcmp(candidate, needle, size) == 0) return candidate;
      allowance -= static_cast<std::ptrdiff_t>(size);
      if (allowance < 0) return static_cast<const char*>(memmem(candidate, end - candidate, needle, size));
    }
  }
  return nullptr;
}

const char* find_last_in_reversed_copy(const char* from, const char* end, std::string_view needle) {
  const std::string backwards(std::make_reverse_iterator(end), std::make_reverse_iterator(from));
  const std::string wanted(needle.rbegin(), needle.rend());
  const void* found = memmem(backwards.data(), backwards.size(), wanted.data(), wanted.size());
  return found == nullptr ? nullptr
                          : end - (static_cast<const char*>(found) - backwards.data()) - needle.size();
}

/// Gives `end` if it runs out of allowance.
PIPE_VECTORIZED const char* find_last_by_ends(const char* from, const char* end, const char* needle,
                                              std::size_t size) {
  std::ptrdiff_t allowance = kFirstAllowance;
  for (std::size_t places = end - from - size + 1; places > 0; allowance += kAllowancePerBlock) {
    const std::size_t in_block = std::min<std::size_t>(places, 64);
    places -= in_block;
    for (Word hits = candidates(from + places, needle, size) & low_bits(in_block); hits != 0;
         hits ^= std::bit_floor(hits)) {
      const char* candidate = from + places + std::bit_width(hits) - 1;
      if (size <= 2 || std::memcmp(candidate, needle, size) == 0) return candidate;
      allowance -= static_cast<std::ptrdiff_t>(size);
      if (allowance < 0) return end;
    }
  }
  return nullptr;
}

}  // namespace

const char* find_text(const char* from, const char* end, std::string_view needle) {
  if (needle.empty()) return from;
  if (static_cast<std::size_t>(end - from) < needle.size()) return nullptr;
  return find_by_ends(from, end, needle.data(), needle.size());
}

const char* find_last_text(const char* from, const char* end, std::string_view needle) {
  if (needle.empty()) return end;
  if (static_cast<std::size_t>(end - from) < needle.size()) return nullptr;
  const char* found = find_last_by_ends(from, end, needle.data(), needle.size());
  return found == end ? find_last_in_reversed_copy(from, end, needle) : found;
}

}  // namespace pipec::rt
