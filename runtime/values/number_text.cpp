#include "runtime/values/number_text.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

namespace pipec::rt {
namespace {

std::string_view without_plus(std::string_view text) {
  return text.size() > 1 && text[0] == '+' && text[1] != '-' ? text.substr(1) : text;
}

constexpr Word kEightDigits = 100'000'000;

/// The reverse of digits::combine_eight.
Word split_eight(Word number) {
  const Word quads = number / 10000 | (number % 10000) << 32;
  const Word hundreds = (quads * 10486 >> 20) & 0x0000007f0000007f;
  const Word pairs = hundreds | (quads - hundreds * 100) << 16;
  const Word tens = (pairs * 103 >> 10) & 0x000f000f000f000f;
  return tens | (pairs - tens * 10) << 8;
}

void store_digits(char* out, Word values) {
  values |= digits::kZeros;
  std::memcpy(out, &values, sizeof values);
}

char* write_all_eight(char* out, Word number) {
  store_digits(out, split_eight(number));
  return out + 8;
}

char* write_up_to_eight(char* out, Word number) {
  const Word values = split_eight(number);
  const int leading_zeros = __builtin_ctzll(values | Word{1} << 56) / 8;
  store_digits(out, values >> (8 * leading_zeros));
  return out + 8 - leading_zeros;
}

char* write_unsigned(char* out, Word number) {
  if (number < kEightDigits) return write_up_to_eight(out, number);
  const Word upper = number / kEightDigits;
  out = upper < kEightDigits
            ? write_up_to_eight(out, upper)
            : write_all_eight(write_up_to_eight(out, upper / kEightDigits), upper % kEightDigits);
  return write_all_eight(out, number % kEightDigits);
}

/// Most measurements have few decimals. A decimal of at most 15 digits that reads back as the number is its
/// shortest form, since no two of those read as the same Float.
char* write_if_few_decimals(char* out, double magnitude) {
  constexpr Word kScale = 1'000'000;
  if (!(magnitude >= 1e-4 && magnitude < 1e9) && magnitude != 0) return nullptr;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): only a guess, which the next line checks.
  const auto scaled = static_cast<std::int64_t>(magnitude * kScale + 0.5);
  if (static_cast<double>(scaled) / kScale != magnitude) return nullptr;
  out = write_unsigned(out, scaled / kScale);
  *out++ = '.';
  const Word decimals = split_eight(scaled % kScale * 100);
  store_digits(out, decimals);
  return out + 8 - __builtin_clzll(decimals | 1) / 8;
}

/// Lays the shortest digits out as Python does. It reads back none that it wrote, which would stall.
char* write_shortest(char* out, double magnitude) {
  // Not a public part of fmt, but `format_to` and `to_chars` take a third longer. A test holds it against the
  // latter.
  const auto [significand, exponent] = fmt::detail::dragonbox::to_decimal(magnitude);
  if (magnitude >= 1e16 || magnitude < 1e-4) {
    char* end = write_unsigned(out + 1, significand);
    const auto power = static_cast<int>(exponent + (end - out - 2));
    out[0] = std::exchange(out[1], '.');
    out = std::copy_n(power > 0 ? "e+0" : "e-0", std::abs(power) < 10 ? 3 : 2,
                      significand < 10 ? out + 1 : end);
    return write_unsigned(out, std::abs(power));
  }
  if (magnitude < 1) {
    const int zeros = static_cast<int>(magnitude < 0.1) + static_cast<int>(magnitude < 0.01) +
                      static_cast<int>(magnitude < 0.001);
    std::copy_n("0.000", 5, out);
    return write_unsigned(out + 2 + zeros, significand);
  }
  const auto whole = static_cast<Word>(static_cast<std::int64_t>(magnitude));
  out = write_unsigned(out, whole);
  if (exponent >= 0) return std::copy_n(".0", 2, out);
  // Adding a unit keeps the fraction's leading zeros, and its 1 holds the place of the point.
  const Word unit = digits::kPowersOfTen[-exponent / 2] * digits::kPowersOfTen[(1 - exponent) / 2];
  char* end = write_unsigned(out, significand - whole * unit + unit);
  *out = '.';
  return end;
}

}  // namespace

bool parse_int(std::string_view text, std::int64_t& result) {
  text = without_plus(text);
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), result);
  return error == std::errc() && stop == text.end();
}

bool parse_float(std::string_view text, double& result) {
  text = without_plus(text);
  const auto [stop, error] = fast_float::from_chars(text.begin(), text.end(), result);
  // A number out of range becomes zero or infinite, as IEEE 754 rounds it. C's `nan(payload)` is not taken.
  return error != std::errc::invalid_argument && stop == text.end() && text.back() != ')';
}

char* write_int(char* out, std::int64_t number) {
  *out = '-';
  const auto bits = static_cast<Word>(number);
  return write_unsigned(number < 0 ? out + 1 : out, number < 0 ? -bits : bits);
}

char* write_float(char* out, double number) {
  if (std::isnan(number)) return std::copy_n("nan", 3, out);
  if (std::signbit(number)) *out++ = '-';
  const double magnitude = std::fabs(number);
  if (char* end = write_if_few_decimals(out, magnitude)) return end;
  return std::isinf(number) ? std::copy_n("inf", 3, out) : write_shortest(out, magnitude);
}

}  // namespace pipec::rt
