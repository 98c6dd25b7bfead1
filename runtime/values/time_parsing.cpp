#include <algorithm>
#include <span>

#include "runtime/values/time_names.h"
#include "runtime/values/time_text.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

/// Takes the fields of a time off the front of a text. Each step gives false if the text does not fit.
class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : rest_(text) {}

  bool iso() {
    if (!number(date_.year, 4, 4)) return false;
    const bool dashes = skip('-');
    if (!number(date_.month, 2, 2) || (dashes && !skip('-')) || !number(date_.day, 2, 2)) return false;
    if (rest_.empty()) return true;
    if (!(skip('T') || skip(' ') || skip('t')) || !number(hour_, 2, 2)) return false;
    const bool colons = skip(':');
    if ((colons || at_digit()) && !number(minute_, 2, 2)) return false;
    if (colons ? skip(':') : at_digit()) {
      if (!number(second_, 2, 2) || ((skip('.') || skip(',')) && !fraction())) return false;
    }
    skip(' ');
    return rest_.empty() || offset();
  }

  bool formatted(std::string_view format) {
    while (!format.empty()) {
      if (format[0] == '%') {
        const Directive directive = Directive::at_start_of(format);
        if (!field(directive.letter)) return false;
        format.remove_prefix(directive.spelling.size());
        continue;
      }
      if (is_ascii_space(format[0])) {
        skip_spaces();
      } else if (!skip(format[0])) {
        return false;
      }
      format.remove_prefix(1);
    }
    return true;
  }

  std::optional<ClockTime> finish() const {
    if (!rest_.empty()) return std::nullopt;
    if (epoch_seconds_) return ClockTime{*epoch_seconds_ * kMicrosPerSecond + micros_, 0};
    const std::optional<std::int64_t> days = this->days();
    const int hour = has_twelve_hours_ ? hour_ % 12 + 12 * half_of_day_ : hour_;
    // As in C, a leap second is the start of the next minute.
    if (!days || hour > 23 || minute_ > 59 || second_ > 60) return std::nullopt;
    const std::int64_t seconds = *days * kSecondsPerDay + (hour * 3600 + minute_ * 60 + second_);
    if (seconds >= (kLastDay + 1) * kSecondsPerDay) return std::nullopt;
    return ClockTime{seconds * kMicrosPerSecond + micros_, offset_};
  }

  static constexpr std::string_view kLetters = "YyCmdejHkIlMSfpPbBaAuwUWVGzZs%";

 private:
  bool field(char letter) {
    switch (letter) {
      case 'Y':
      case 'G':
        return number(date_.year, 4, 4);
      case 'y':
        return short_year();
      case 'C':
        return number(century_, 1, 2);
      case 'm':
        return spaced_number(date_.month);
      case 'd':
      case 'e':
        return spaced_number(date_.day);
      case 'j':
        return number(day_of_year_, 1, 3) && day_of_year_ > 0;
      case 'H':
      case 'k':
        return spaced_number(hour_);
      case 'I':
      case 'l':
        has_twelve_hours_ = true;
        return spaced_number(hour_) && hour_ >= 1 && hour_ <= 12;
      case 'M':
        return number(minute_, 1, 2);
      case 'S':
        return number(second_, 1, 2);
      case 'f':
        return fraction();
      case 'p':
      case 'P':
        half_of_day_ = skip_word("pm") ? 1 : 0;
        return half_of_day_ == 1 || skip_word("am");
      case 'b':
      case 'B':
        return name(kMonthNames, date_.month);
      case 'a':
      case 'A':
        return name(kWeekdayNames, weekday_);
      case 'u':
        return number(weekday_, 1, 1) && weekday_ >= 1 && weekday_ <= 7;
      case 'w':
        return number(weekday_, 1, 1) && weekday_ <= 6;
      case 'U':
      case 'W':
      case 'V':
        week_letter_ = letter;
        return number(week_, 1, 2) && week_ <= 53;
      case 'z':
      case 'Z':
        return offset();
      case 's':
        return epoch_seconds();
      case '%':
        return skip('%');
      default:
        return !expand_directive(letter).empty() && formatted(expand_directive(letter));
    }
  }

  std::optional<std::int64_t> days() const {
    CivilDate date = date_;
    if (century_ >= 0) date.year = century_ * 100 + (has_short_year_ ? date.year % 100 : 0);
    if (!is_valid_date(date.year, date.month, date.day)) return std::nullopt;
    if (day_of_year_ == 0 && week_letter_ == 0) return days_from_civil(date);
    const std::int64_t new_year = days_from_civil({date.year, 1, 1});
    const std::int64_t days = day_of_year_ > 0 ? new_year + day_of_year_ - 1 : day_of_week(new_year);
    if (!is_date_in_range(days) || (day_of_year_ > 0 && civil_from_days(days).year != date.year)) {
      return std::nullopt;
    }
    return days;
  }

  /// Week 1 starts on the year's first Sunday (%U) or Monday (%W), or is the one that holds 4 January (%V).
  std::int64_t day_of_week(std::int64_t new_year) const {
    const int first_weekday = week_letter_ == 'U' ? 7 : 1;
    const std::int64_t in_week_one = new_year + (week_letter_ == 'V' ? 3 : 6);
    const std::int64_t week_one = in_week_one - (weekday_of(in_week_one) - first_weekday + 7) % 7;
    return week_one + (7 * (week_ - 1) + (weekday_ < 0 ? 0 : (weekday_ - first_weekday + 7) % 7));
  }

  bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }

  bool skip(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void skip_spaces() {
    while (!rest_.empty() && is_ascii_space(rest_[0])) rest_.remove_prefix(1);
  }

  bool skip_word(std::string_view word) {
    const auto same_letter = [](char a, char b) { return (a | 0x20) == (b | 0x20); };
    if (rest_.size() < word.size() || !std::equal(word.begin(), word.end(), rest_.begin(), same_letter))
      return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool number(int& result, int fewest, int most) {
    int count = 0;
    int value = 0;
    for (; count < most && at_digit(); ++count, rest_.remove_prefix(1)) value = value * 10 + (rest_[0] - '0');
    result = value;
    return count >= fewest;
  }

  bool spaced_number(int& result) {
    skip(' ');
    return number(result, 1, 2);
  }

  bool short_year() {
    has_short_year_ = true;
    if (!number(date_.year, 2, 2)) return false;
    date_.year += date_.year < 69 ? 2000 : 1900;
    return true;
  }

  /// In full or as its first three letters. Counts from 1.
  bool name(std::span<const std::string_view> names, int& result) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!skip_word(names[i].substr(0, 3))) continue;
      skip_word(names[i].substr(3));
      result = static_cast<int>(i) + 1;
      return true;
    }
    return false;
  }

  bool fraction() {
    const std::size_t size_before = rest_.size();
    if (!number(micros_, 1, 6)) return false;
    micros_ *= static_cast<int>(digits::kPowersOfTen[6 - (size_before - rest_.size())]);
    while (at_digit()) rest_.remove_prefix(1);
    return true;
  }

  bool offset() {
    offset_ = 0;
    if (skip_word("Z") || skip_word("UTC") || skip_word("GMT")) return true;
    const bool negative = skip('-');
    int hours = 0;
    int minutes = 0;
    if (!(negative || skip('+')) || !number(hours, 2, 2)) return false;
    if ((skip(':') || at_digit()) && !number(minutes, 2, 2)) return false;
    offset_ = (hours * 3600 + minutes * 60) * (negative ? -1 : 1);
    return hours <= 23 && minutes <= 59;
  }

  bool epoch_seconds() {
    const char* start = rest_.data();
    skip('-');
    while (at_digit()) rest_.remove_prefix(1);
    std::int64_t& seconds = epoch_seconds_.emplace();
    return parse_int({start, rest_.data()}, seconds) &&
           is_date_in_range(floor_divide(seconds, kSecondsPerDay));
  }

  std::string_view rest_;
  CivilDate date_ = {1970, 1, 1};
  int century_ = -1;
  int day_of_year_ = 0;
  int week_ = 0;
  int weekday_ = -1;
  int half_of_day_ = 0;
  int hour_ = 0;
  int minute_ = 0;
  int second_ = 0;
  int micros_ = 0;
  char week_letter_ = 0;
  bool has_short_year_ = false;
  bool has_twelve_hours_ = false;
  std::optional<std::int64_t> offset_;
  std::optional<std::int64_t> epoch_seconds_;
};

/// The usual spelling: 2014-02-28T09:30:00, and perhaps a Z.
std::optional<ClockTime> parse_whole_seconds(std::string_view text) {
  constexpr Word kMidnight = 0x30303a30303a3030;  // "00:00:00"
  constexpr Word kColons = 0x0000ff0000ff0000;
  const bool is_utc = text.size() == 20 && text[19] == 'Z';
  std::int64_t days = 0;
  if (!(is_utc || text.size() == 19) || !(text[10] == 'T' || text[10] == ' ') ||
      !parse_iso_date(text.substr(0, 10), days)) {
    return std::nullopt;
  }
  const Word values = load_word(&text[11]) ^ kMidnight;
  const Word pairs = values * (10 * 256 + 1) >> 8;
  const ClockFace face = {.hour = static_cast<int>(pairs & 0xff),
                          .minute = static_cast<int>(pairs >> 24 & 0xff),
                          .second = static_cast<int>(pairs >> 48 & 0xff)};
  if ((digits::non_digits(values) | (values & kColons)) != 0 || !face.is_valid()) return std::nullopt;
  const std::int64_t seconds = days * kSecondsPerDay + face.seconds();
  return ClockTime{seconds * kMicrosPerSecond, is_utc ? std::optional<std::int64_t>(0) : std::nullopt};
}

}  // namespace

std::optional<ClockTime> parse_iso_time(std::string_view text) {
  if (const std::optional<ClockTime> usual = parse_whole_seconds(text)) return usual;
  TimeReader reader(text);
  return reader.iso() ? reader.finish() : std::nullopt;
}

bool parse_iso_timestamp(std::string_view text, std::int64_t& micros) {
  const std::optional<ClockTime> time = parse_iso_time(text);
  if (time) micros = time->utc_micros();
  return time && is_timestamp_in_range(micros);
}

std::optional<ClockTime> parse_time(std::string_view text, std::string_view format) {
  TimeReader reader(text);
  return reader.formatted(format) ? reader.finish() : std::nullopt;
}

std::string_view unknown_parse_directive(std::string_view format) {
  for (std::size_t at = format.find('%'); at != std::string_view::npos;) {
    const Directive directive = Directive::at_start_of(format.substr(at));
    if (!TimeReader::kLetters.contains(directive.letter) && expand_directive(directive.letter).empty()) {
      return directive.spelling;
    }
    at = format.find('%', at + directive.spelling.size());
  }
  return {};
}

}  // namespace pipec::rt
