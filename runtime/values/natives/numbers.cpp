// The natives of stdlib/numbers.pipe and anywhere.pipe, and of parsing.pipe for numbers.
#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>

#include "runtime/values/natives/slow_paths.h"
#include "runtime/values/number_text.h"
#include "runtime/values/text_buffer.h"
#include "runtime/values/utf8.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// No Float has more decimals than this, nor more than 309 digits before them.
constexpr std::int64_t kMostDecimals = 1074;
constexpr std::size_t kFixedRoom = 1400;

/// Rounds in Floats when the scaled number is far enough from a half for its own rounding not to matter.
char* write_fixed_quickly(char* out, double number, int decimals) {
  if (decimals > 8) return nullptr;
  const double scaled = std::fabs(number) * digits::kFloatPowersOfTen[decimals];
  if (!(scaled < 1e12)) return nullptr;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the next line turns down whatever lies near a half.
  const auto rounded = static_cast<std::int64_t>(scaled + 0.5);
  if (std::fabs(scaled - static_cast<double>(rounded)) > 0.499) return nullptr;
  if (std::signbit(number)) *out++ = '-';
  const std::int64_t unit = digits::kPowersOfTen[decimals];
  out = write_int(out, rounded / unit);
  if (decimals == 0) return out;
  // Adding the unit keeps leading zeros, and its 1 holds the place of the point.
  char* end = write_int(out, rounded % unit + unit);
  *out = '.';
  return end;
}

char* write_fixed(char* out, const Type* type, Word bits, int decimals) {
  if (type->kind == Kind::kInt) {
    out = write_int(out, static_cast<std::int64_t>(bits));
    if (decimals > 0) *out++ = '.';
    return std::fill_n(out, decimals, '0');
  }
  const auto number = std::bit_cast<double>(bits);
  if (!std::isfinite(number)) return write_float(out, number);
  if (char* end = write_fixed_quickly(out, number, decimals)) return end;
  return std::to_chars(out, out + kFixedRoom, number, std::chars_format::fixed, decimals).ptr;
}

String with_thousands(std::string_view number) {
  const std::size_t first_digit = number.starts_with('-') ? 1 : 0;
  const std::size_t point = std::min(number.find('.'), number.size());
  TextBuffer grouped;
  for (std::size_t at = 0; at < point; ++at) {
    if (at > first_digit && (point - at) % 3 == 0) grouped.append(',');
    grouped.append(number[at]);
  }
  grouped.append(number.substr(point));
  return grouped.to_string();
}

}  // namespace

extern "C" {

OptionalWord pipe_slow_to_int(String text) {
  std::int64_t number = 0;
  return parse_int(trim_spaces(text.view()), number) ? OptionalWord{1, static_cast<Word>(number)}
                                                     : OptionalWord{};
}

OptionalWord pipe_slow_to_float(String text) {
  double number = 0;
  return parse_float(trim_spaces(text.view()), number) ? OptionalWord{1, std::bit_cast<Word>(number)}
                                                       : OptionalWord{};
}

void pipe_fixed(String* result, const Type* type, const Word* number, std::int64_t decimals,
                std::int64_t grouped, Site site) {
  if (decimals < 0 || decimals > kMostDecimals) {
    throw JobError(fmt::format("`fixed` takes 0 to {} digits, not {}", kMostDecimals, decimals), site);
  }
  char room[kFixedRoom];
  const std::string_view text(room, write_fixed(room, type, *number, static_cast<int>(decimals)));
  *result = grouped != 0 ? with_thousands(text) : make_string(text);
}

double pipe_angle_of_point(double y, double x) {
  return std::atan2(y, x);
}

std::int64_t pipe_hash_nested(const Type* type, const Word* value) {
  return static_cast<std::int64_t>(hash(type, value));
}

void pipe_too_big_for_int(String* result, double number) {
  char room[kNumberTextRoom];
  *result = make_string(std::string(room, write_float(room, number)) + " does not fit in an Int");
}

void pipe_must_be_at_least(String* result, const String* what, std::int64_t least, std::int64_t actual) {
  *result = make_string(fmt::format("{} must be at least {}, not {}", what->view(), least, actual));
}

void pipe_cannot_read(String* result, const String* text, const String* wanted, const String* format) {
  std::string message = fmt::format("cannot read {} as {}", quote_for_message(text->view()), wanted->view());
  if (format->size() > 0) message += " in the format " + quote_for_message(format->view());
  *result = make_string(message);
}

}  // extern "C"
}  // namespace pipec::rt
