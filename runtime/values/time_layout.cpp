#include "runtime/values/time_layout.h"

#include <algorithm>

#include "runtime/values/calendar.h"
#include "runtime/values/number_text.h"
#include "runtime/values/time_names.h"

namespace pipec::rt {

TimeLayout::TimeLayout(std::string_view format, Site /*unused*/) {
  if (!add(format)) size_ = 0;
}

bool TimeLayout::add(std::string_view format) {
  constexpr std::string_view kFieldLetters = "YmdHMS";
  while (!format.empty()) {
    if (format[0] != '%') {
      if (size_ == kRoom) return false;
      model_[size_] = format[0];
      is_mark_[size_++] = '\xff';
      format.remove_prefix(1);
      continue;
    }
    const Directive directive = Directive::at_start_of(format);
    const std::size_t field = kFieldLetters.find(directive.letter);
    const std::string_view expansion = expand_directive(directive.letter);
    const bool is_added = field != std::string_view::npos ? add_field(static_cast<Field>(field))
                                                          : !expansion.empty() && add(expansion);
    if (!is_added || directive.flag != 0) return false;
    format.remove_prefix(directive.spelling.size());
  }
  return true;
}

bool TimeLayout::add_field(Field field) {
  const std::size_t width = field == kYear ? 4 : 2;
  if (offsets_[field] || size_ + width > kRoom) return false;
  offsets_[field] = size_;
  std::fill_n(&model_[size_], width, '0');
  size_ += width;
  return true;
}

bool TimeLayout::fits_model(std::string_view text) const {
  if (text.size() != size_ || size_ < sizeof(Word)) return false;
  const auto misfits_at = [&](std::size_t at) {
    const Word values = load_word(&text[at]) ^ load_word(&model_[at]);
    return digits::non_digits(values) | (values & load_word(&is_mark_[at]));
  };
  const std::size_t last = size_ - sizeof(Word);
  Word misfits = misfits_at(last);
  for (std::size_t at = 0; at < last; at += sizeof(Word)) misfits |= misfits_at(at);
  return misfits == 0;
}

std::optional<std::int64_t> TimeLayout::read(std::string_view text) const {
  if (!fits_model(text)) return std::nullopt;
  const auto pair_at = [&](std::size_t at) { return (text[at] - '0') * 10 + (text[at + 1] - '0'); };
  const auto field = [&](Field wanted, int if_absent) {
    return offsets_[wanted] ? pair_at(*offsets_[wanted]) : if_absent;
  };
  const std::optional<std::uint8_t> year_at = offsets_[kYear];
  const CivilDate date = {.year = year_at ? pair_at(*year_at) * 100 + pair_at(*year_at + 2) : 1970,
                          .month = field(kMonth, 1),
                          .day = field(kDay, 1)};
  const ClockFace face = {.hour = field(kHour, 0), .minute = field(kMinute, 0), .second = field(kSecond, 0)};
  if (!is_valid_date(date.year, date.month, date.day) || !face.is_valid()) return std::nullopt;
  return (days_from_civil(date) * kSecondsPerDay + face.seconds()) * kMicrosPerSecond;
}

char* TimeLayout::write(char* out, std::int64_t micros) const {
  const CivilDate date = civil_from_days(floor_divide(micros, kMicrosPerDay));
  const ClockFace face = ClockFace::at(micros);
  std::ranges::copy(model_, out);
  const auto put = [&](Field field, int number) {
    if (const std::optional<std::uint8_t> at = offsets_[field]) write_two_digits(out + *at, number);
  };
  if (const std::optional<std::uint8_t> at = offsets_[kYear]) write_four_digits(out + *at, date.year);
  put(kMonth, date.month);
  put(kDay, date.day);
  put(kHour, face.hour);
  put(kMinute, face.minute);
  put(kSecond, face.second);
  return out + size_;
}

}  // namespace pipec::rt
