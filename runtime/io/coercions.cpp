#include "runtime/io/coercions.h"

#include <fmt/format.h>

#include <cmath>

#include "runtime/values/time_text.h"

namespace pipec::rt {

bool parse_whole_decimal(std::string_view text, std::int64_t& result) {
  constexpr std::int64_t kMostDigits = 19;
  if (parse_int(text, result)) return true;
  std::int64_t exponent = 0;
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    if (!parse_int(text.substr(mark + 1), exponent) || exponent != static_cast<std::int32_t>(exponent))
      return false;
    text = text.substr(0, mark);
  }
  std::string digits(text);
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<std::int64_t>(digits.size() - point);
  }
  if (digits.find_first_not_of("-0") == std::string::npos) return parse_int(digits, result);
  for (; exponent < 0 && digits.back() == '0'; ++exponent) digits.pop_back();
  return exponent >= 0 && exponent < kMostDigits && parse_int(digits.append(exponent, '0'), result);
}

bool whole_float_to_int(double number, Word& result) {
  if (!(number >= -0x1p63 && number < 0x1p63) || number != std::trunc(number)) return false;
  result = static_cast<std::int64_t>(number);
  return true;
}

bool store_instant(Kind kind, __int128 micros, Word& result) {
  const auto narrow = static_cast<std::int64_t>(micros);
  if (narrow != micros || !is_timestamp_in_range(narrow)) return false;
  result = kind == Kind::kDate ? narrow / kMicrosPerDay : narrow;
  return kind != Kind::kDate || narrow % kMicrosPerDay == 0;
}

std::string describe_instant(__int128 micros) {
  Word timestamp = 0;
  if (!store_instant(Kind::kTimestamp, micros, timestamp)) return "a time outside the years 1 to 9999";
  char text[kTimeTextRoom];
  return {text, write_timestamp(text, static_cast<std::int64_t>(timestamp))};
}

bool parse_time_as(Kind kind, std::string_view text, Word& result) {
  if (std::int64_t days = 0; parse_iso_date(text, days)) {
    result = kind == Kind::kDate ? days : days * kMicrosPerDay;
    return true;
  }
  std::int64_t micros = 0;
  return parse_iso_timestamp(text, micros) && store_instant(kind, micros, result);
}

std::string place_decimal_point(std::string digits, int scale) {
  if (scale <= 0) return digits == "0" ? digits : digits.append(-scale, '0');
  const std::size_t sign = digits.starts_with('-') ? 1 : 0;
  const std::size_t least = sign + scale + 1;
  if (digits.size() < least) digits.insert(sign, least - digits.size(), '0');
  return digits.insert(digits.size() - scale, 1, '.');
}

std::string describe_misfit(std::string_view place, std::string_view value, const Type* type) {
  const bool starts_with_vowel = std::string_view("AEIO").contains(type->name.front());
  return fmt::format("{} holds {}, which is not {} {}", place, value, starts_with_vowel ? "an" : "a",
                     type->name);
}

}  // namespace pipec::rt
