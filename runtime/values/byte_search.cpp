#include "runtime/values/byte_search.h"

#include <cstring>

#include "runtime/values/vector_dispatch.h"

namespace pipec::rt {
namespace {

// Only places where both the first and the last byte of the needle agree are compared in full.
PIPE_VECTORIZED const char* find_by_ends(const char* from, const char* end, const char* needle,
                                         std::size_t size) {
  const char* const last_start = end - size;
  // Text that keeps nearly matching would take quadratic time, so it is handed to the two-way algorithm.
  std::ptrdiff_t allowance = 1024;
  for (; from <= last_start; from += 64, allowance += 256) {
    Word hits = byte_mask<64>(from, needle[0]) & byte_mask<64>(from + size - 1, needle[size - 1]);
    for (; hits != 0; hits &= hits - 1) {
      const char* candidate = from + __builtin_ctzll(hits);
      if (candidate > last_start) return nullptr;
      if (size <= 2 || std::memcmp(candidate, needle, size) == 0) return candidate;
      allowance -= static_cast<std::ptrdiff_t>(size);
      if (allowance < 0) return static_cast<const char*>(memmem(candidate, end - candidate, needle, size));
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

}  // namespace pipec::rt
