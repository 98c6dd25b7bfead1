// Numbers to and from text. Parsing takes the whole text, with no spaces around it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/abi/value.h"
#include "runtime/values/hashing.h"

namespace pipec::rt {

/// Decimal digits after an optional sign. Refuses what does not fit.
bool parse_int(std::string_view text, std::int64_t& result);
/// Correctly rounded. Also takes an exponent, and `nan`, `inf` and `infinity` in any letter case.
bool parse_float(std::string_view text, double& result);

/// The room that the functions below need, of which they may overwrite all.
inline constexpr std::size_t kNumberTextRoom = 48;
/// These give the end of what they wrote.
char* write_int(char* out, std::int64_t number);
/// As Python's `repr`: 1.0, 1e+16, nan, inf.
char* write_float(char* out, double number);

/// With leading zeros. The number must fit.
inline char* write_two_digits(char* out, unsigned number) {
  const unsigned tens = number * 103 >> 10;
  const auto pair = static_cast<std::uint16_t>(tens + ((number - tens * 10) << 8) + 0x3030);
  __builtin_memcpy(out, &pair, sizeof pair);
  return out + 2;
}

inline char* write_four_digits(char* out, unsigned number) {
  return write_two_digits(write_two_digits(out, number / 100), number % 100);
}

namespace digits {

inline constexpr Word kEachByte = 0x0101010101010101;
inline constexpr Word kZeros = '0' * kEachByte;
inline constexpr std::int64_t kPowersOfTen[] = {1,      10,      100,      1000,     10000,
                                                100000, 1000000, 10000000, 100000000};
inline constexpr double kFloatPowersOfTen[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                               1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/// The top bit of some byte is set unless all are 0 to 9. The lowest such bit marks the first that is not.
inline Word non_digits(Word values) {
  return ((values + 0x76 * kEachByte) | values) & (0x80 * kEachByte);
}

/// The number made by eight bytes of 0 to 9, the lowest byte being the leading digit.
inline std::int64_t combine_eight(Word values) {
  const Word pairs = (values * (10 * 256 + 1) >> 8) & 0x00ff00ff00ff00ff;
  const Word quads = (pairs * (100 * 65536 + 1) >> 16) & 0x0000ffff0000ffff;
  return static_cast<std::int64_t>(quads * ((Word{10000} << 32) + 1) >> 32);
}

/// Reads the first `size` bytes, 1 to 16, if all are 0 to 9.
inline bool combine(Word low, Word high, std::size_t size, std::int64_t& result) {
  if (size <= 8) {
    low <<= 64 - 8 * size;
    result = combine_eight(low);
    return non_digits(low) == 0;
  }
  high <<= 128 - 8 * size;
  result = combine_eight(low) * kPowersOfTen[size - 8] + combine_eight(high);
  return (non_digits(low) | non_digits(high)) == 0;
}

/// Turns characters into digit values, and a leading minus into a zero.
inline Word without_minus(Word characters, bool negative) {
  return characters ^ kZeros ^ (negative ? Word{'-' ^ '0'} : 0);
}

/// Overwrites byte `point` by moving those before it up.
inline Word close_gap(Word values, std::size_t point) {
  const Word before = (Word{1} << (8 * point)) - 1;
  return (values & before) << 8 | (values & ~before << 8);
}

}  // namespace digits

// Quick paths for the usual spellings, given the first 16 bytes of the text as two words. Bytes past `size`
// are ignored. When they give false, the full parser decides.

inline bool parse_short_int(Word low, Word high, std::size_t size, std::int64_t& result) {
  const bool negative = (low & 0xff) == '-';
  if (size > 16 || size <= static_cast<std::size_t>(negative)) return false;
  if (!digits::combine(digits::without_minus(low, negative), high ^ digits::kZeros, size, result))
    return false;
  result = negative ? -result : result;
  return true;
}

inline bool parse_short_float(Word low, Word high, std::size_t size, double& result) {
  const bool negative = (low & 0xff) == '-';
  if (size > 16 || size <= static_cast<std::size_t>(negative)) return false;
  Word values = digits::without_minus(low, negative);
  const Word others = digits::non_digits(values);
  std::size_t decimals = 0;
  if (const std::size_t point = others == 0 ? size : __builtin_ctzll(others) / 8; point < size) {
    decimals = size - point - 1;
    if ((low >> (8 * point) & 0xff) != '.' || decimals == 0) return false;
    values = digits::close_gap(values, point);
  }
  std::int64_t whole = 0;
  if (!digits::combine(values, high ^ digits::kZeros, size, whole)) return false;
  // With a point there are at most 15 digits, so both operands are exact and the quotient is rounded once.
  const double magnitude = static_cast<double>(whole) / digits::kFloatPowersOfTen[decimals];
  result = __builtin_bit_cast(double, __builtin_bit_cast(Word, magnitude) | Word{negative} << 63);
  return true;
}

// As parse_int and parse_float, but quicker. They read 16 bytes at `text.data()`, however short it is.

inline bool parse_padded_int(std::string_view text, std::int64_t& result) {
  return parse_short_int(load_word(text.data()), load_word(text.data() + 8), text.size(), result) ||
         parse_int(text, result);
}

inline bool parse_padded_float(std::string_view text, double& result) {
  return parse_short_float(load_word(text.data()), load_word(text.data() + 8), text.size(), result) ||
         parse_float(text, result);
}

}  // namespace pipec::rt
