#include "runtime/io/schema/column_guess.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace pipec::rt {
namespace {

bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

/// 08123 and +441234 are codes, which a number would not give back.
bool is_code(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return text.starts_with('+') || (text.size() > 1 && text[0] == '0' && is_digit(text[1]));
}

std::string significant_digits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char byte) { return !is_digit(byte); });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

bool keeps_every_digit(std::string_view text, double number) {
  constexpr std::size_t kAlwaysKept = 15;
  const std::string digits = significant_digits(text);
  if (!std::isnormal(number)) return digits.empty();
  return digits.size() <= kAlwaysKept || digits == significant_digits(fmt::format("{}", number)) ||
         digits == significant_digits(fmt::format("{:.{}e}", number, digits.size() - 1));
}

}  // namespace

void ColumnGuess::add(std::string_view cell, CellReader& reader) {
  has_empty_ |= cell.empty();
  if (could_be_.empty()) return;
  const std::string_view text = trim_cell(cell);
  if (spells_missing(text)) {
    has_missing_ = true;
    return;
  }
  has_value_ = true;
  std::erase_if(could_be_, [&](const Type* type) { return !fits(type, text, reader); });
}

const Type* ColumnGuess::type() const {
  const Type* type = is_text() ? Type::of(Kind::kString) : could_be_.front();
  return (is_text() ? has_empty_ : has_missing_) ? Type::of(Kind::kOption, {type}) : type;
}

bool ColumnGuess::fits(const Type* type, std::string_view text, CellReader& reader) {
  Word value = 0;
  const Reading reading = reader.read(type, text, &value);
  if (reading == Reading::kUnfit) return false;
  if (reading != Reading::kRead) {
    ambiguity_ = reading;
    return true;
  }
  const char decimal_mark = reader.conventions().decimal_mark() == ',' ? ',' : '.';
  switch (type->kind) {
    case Kind::kBool:
      return text.size() >= std::string_view("true").size();
    case Kind::kInt:
      return !is_code(text) && !text.contains(decimal_mark) &&
             text.find_first_of("eE") == std::string_view::npos;
    case Kind::kFloat:
      return !is_code(text) && keeps_every_digit(text, std::bit_cast<double>(value));
    default: {
      // A Timestamp stops at microseconds, and a Date has no offset.
      const std::size_t point = text.find('.', text.find(':'));
      const std::string_view fraction = point == std::string_view::npos ? "" : text.substr(point + 1);
      const std::string_view decimals(fraction.begin(), std::ranges::find_if_not(fraction, is_digit));
      const std::optional<ClockTime> iso = parse_iso_time(text);
      return !std::ranges::all_of(text, is_digit) &&
             decimals.find_first_not_of('0', 6) == std::string_view::npos &&
             (type->kind != Kind::kDate || !iso || !iso->offset_seconds);
    }
  }
}

}  // namespace pipec::rt
