#include "runtime/io/parquet/module/snappy_integers.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "runtime/values/hashing.h"

namespace pipec::rt::parquet_io {
namespace {

constexpr unsigned kShortestCopy = 4;
constexpr unsigned kLiteralWithFourByteLength = 63 << 2;

/// Of an integer and the one before it. At least one byte counts as different.
unsigned same_high_bytes(const char* integer) {
  return std::countl_zero((load_word(integer) ^ load_word(integer - sizeof(Word))) | 1) / 8;
}

}  // namespace

bool differ_in_low_bytes(std::string_view integers) {
  constexpr std::size_t kJudged = 512;
  if (integers.size() <= kJudged * sizeof(Word)) return false;
  // Where values repeat, the library finds longer copies.
  std::size_t suited = 0;
  for (const char* at = integers.data() + sizeof(Word); at <= integers.data() + kJudged * sizeof(Word);
       at += sizeof(Word)) {
    suited += same_high_bytes(at) >= kShortestCopy && load_word(at) != load_word(at - sizeof(Word)) ? 1 : 0;
  }
  return suited >= kJudged - kJudged / 8;
}

std::size_t compress_snappy_integers(std::string_view page, std::size_t count, char* out) {
  char* const start = out;
  std::size_t size = page.size();
  for (; size >= 0x80; size >>= 7) *out++ = static_cast<char>(size | 0x80);
  *out++ = static_cast<char>(size);

  // The levels and the first integer are one literal.
  const std::size_t head = page.size() - (count - 1) * sizeof(Word);
  const auto length_code = static_cast<std::uint32_t>(head - 1);
  *out++ = static_cast<char>(kLiteralWithFourByteLength);
  std::memcpy(out, &length_code, sizeof length_code);
  out = std::copy_n(page.data(), head, out + sizeof length_code);

  // Each of the others is a literal of its low bytes and then, if enough are left, a copy.
  for (const char* at = page.data() + head; at < page.data() + page.size(); at += sizeof(Word)) {
    const unsigned same = same_high_bytes(at);
    const bool has_copy = same >= kShortestCopy;
    const unsigned literal = has_copy ? sizeof(Word) - same : sizeof(Word);
    out[0] = static_cast<char>((literal - 1) << 2);
    std::memcpy(out + 1, at, sizeof(Word));
    out += 1 + literal;
    out[0] = static_cast<char>((same - kShortestCopy) << 2 | 1);
    out[1] = sizeof(Word);
    out += has_copy ? 2 : 0;
  }
  return out - start;
}

}  // namespace pipec::rt::parquet_io
