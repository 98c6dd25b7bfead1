#include "runtime/io/csv/cell_reader.h"

#include <algorithm>
#include <bit>

#include "runtime/io/coercions.h"

namespace pipec::rt {

using enum Reading;

namespace {

/// For a number whose digits are not grouped.
bool parse_with_comma(std::string_view text, double& number) {
  char plain[kNumberTextRoom];
  if (text.size() > sizeof plain || text.contains('.')) return false;
  std::ranges::replace_copy(text, plain, ',', '.');
  return parse_float({plain, text.size()}, number);
}

}  // namespace

Reading CellReader::read(const Type* type, std::string_view cell, Word* value) {
  const Kind kind = payload_of(type)->kind;
  if (kind != Kind::kString) cell = trim_cell(cell);
  if (type->kind == Kind::kOption) {
    if (kind == Kind::kString ? cell.empty() : spells_missing(cell)) {
      std::fill_n(value, type->words, 0);
      return kRead;
    }
    *value++ = 1;
  }
  if (kind != Kind::kString) return cell.empty() ? kUnfit : read_trimmed(kind, cell, *value);
  *reinterpret_cast<String*>(value) = String::borrow(cell.data(), cell.size());
  return kRead;
}

Reading CellReader::read_trimmed(Kind kind, std::string_view text, Word& value) {
  if (kind == Kind::kInt) return read_int(text, value);
  if (kind == Kind::kFloat) return read_float(text, value);
  if (kind != Kind::kBool) return read_time(kind, text, value);
  const std::optional<bool> truth = read_truth(text);
  value = truth.value_or(false) ? 1 : 0;
  return truth ? kRead : kUnfit;
}

Reading CellReader::read_int(std::string_view text, Word& value) {
  std::int64_t number = 0;
  if (!parse_int(text, number)) {
    std::string plain;
    if (const Reading reading = spell_plainly(text, plain); reading != kRead) return reading;
    if (!parse_whole_decimal(plain, number)) return kUnfit;
  }
  value = number;
  return kRead;
}

Reading CellReader::read_float(std::string_view text, Word& value) {
  double number = 0;
  const bool is_plain =
      conventions_.decimal_mark() == ','
          ? parse_with_comma(text, number)
          : !(conventions_.doubts_points() && text.contains('.')) && parse_float(text, number);
  if (!is_plain) {
    std::string plain;
    if (const Reading reading = spell_plainly(text, plain); reading != kRead) return reading;
    parse_float(plain, number);
  }
  value = std::bit_cast<Word>(number);
  return kRead;
}

Reading CellReader::spell_plainly(std::string_view text, std::string& plain) {
  const char mark = conventions_.decimal_mark();
  std::optional<std::string> reading = plain_number(text, mark == ',' ? ',' : '.');
  if (mark == Conventions::kUnknownMark) {
    std::optional<std::string> with_comma = plain_number(text, ',');
    const bool differ = reading && with_comma && reading != with_comma;
    if (differ && (text.contains(',') || conventions_.doubts_points())) return kAmbiguousNumber;
    if (!reading) reading = std::move(with_comma);
  }
  if (!reading) return kUnfit;
  plain = std::move(*reading);
  return kRead;
}

Reading CellReader::read_time(Kind kind, std::string_view text, Word& value) {
  std::optional<ClockTime> time;
  if (!date_format_.empty()) time = parse_time(text, date_format_);
  // Only a format that spells out the time of day says that a Date may drop it.
  const bool may_drop_time = time.has_value();
  const std::size_t year_digits = date_format_.empty() ? year_digits_of_numeric_date(text) : 0;
  if (year_digits == 2) return kAmbiguousDate;
  if (year_digits == 4 && read_numeric_date(text, time) == kAmbiguousDate) return kAmbiguousDate;
  if (!time && takes_iso_dates()) time = parse_iso_time(text);
  if (!time) time = date_format_.empty() ? dates_.read_unambiguous(text) : dates_.read_as(text, date_format_);
  if (!time) return kUnfit;
  value = kind == Kind::kDate ? time->days() : time->utc_micros();
  const bool fits = kind == Kind::kDate ? may_drop_time || time->local_micros % kMicrosPerDay == 0
                                        : is_timestamp_in_range(time->utc_micros());
  return fits ? kRead : kUnfit;
}

Reading CellReader::read_numeric_date(std::string_view text, std::optional<ClockTime>& time) {
  if (const DateOrder order = conventions_.date_order(); order != DateOrder::kUnknown) {
    time = dates_.read_numeric(text, order);
    return kRead;
  }
  time = dates_.read_numeric(text, DateOrder::kDayFirst);
  const std::optional<ClockTime> month_first = dates_.read_numeric(text, DateOrder::kMonthFirst);
  if (time && month_first && time->local_micros != month_first->local_micros) return kAmbiguousDate;
  if (!time) time = month_first;
  return kRead;
}

}  // namespace pipec::rt
