#include <cstdlib>

#include "runtime/values/text_buffer.h"
#include "runtime/values/time_names.h"
#include "runtime/values/time_text.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

char* write_after(char* out, char mark, unsigned two_digits) {
  *out = mark;
  return write_two_digits(out + 1, two_digits);
}

class TimeWriter {
 public:
  TimeWriter(TextBuffer& text, ClockTime time, std::string_view zone_name, Site site)
      : text_(text),
        time_(time),
        zone_name_(zone_name),
        site_(site),
        days_(time.days()),
        date_(civil_from_days(days_)),
        micros_(time.local_micros - days_ * kMicrosPerDay) {}

  void formatted(std::string_view format) {
    while (!format.empty()) {
      if (format[0] == '%') {
        const Directive directive = Directive::at_start_of(format);
        flag_ = directive.flag;
        field(directive);
        format.remove_prefix(directive.spelling.size());
      } else {
        text_.append(format[0]);
        format.remove_prefix(1);
      }
    }
  }

 private:
  void field(Directive directive) {
    const std::int64_t seconds = micros_ / kMicrosPerSecond;
    const std::int64_t hour = seconds / 3600;
    switch (directive.letter) {
      case 'Y':
        return number(date_.year, 4);
      case 'y':
        return number(date_.year % 100, 2);
      case 'C':
        return number(date_.year / 100, 2);
      case 'm':
        return number(date_.month, 2);
      case 'd':
        return number(date_.day, 2);
      case 'e':
        return number(date_.day, 2, ' ');
      case 'j':
        return number(days_into_year(days_) + 1, 3);
      case 'H':
        return number(hour, 2);
      case 'k':
        return number(hour, 2, ' ');
      case 'I':
        return number((hour + 11) % 12 + 1, 2);
      case 'l':
        return number((hour + 11) % 12 + 1, 2, ' ');
      case 'M':
        return number(seconds / 60 % 60, 2);
      case 'S':
        return number(seconds % 60, 2);
      case 'f':
        return number(micros_ % kMicrosPerSecond, 6);
      case 'p':
        return word(hour < 12 ? "AM" : "PM");
      case 'P':
        return word(hour < 12 ? "am" : "pm");
      case 'b':
        return word(kMonthNames[date_.month - 1].substr(0, 3));
      case 'B':
        return word(kMonthNames[date_.month - 1]);
      case 'a':
        return word(kWeekdayNames[weekday() - 1].substr(0, 3));
      case 'A':
        return word(kWeekdayNames[weekday() - 1]);
      case 'u':
        return number(weekday(), 1);
      case 'w':
        return number(weekday() % 7, 1);
      case 'U':
        return number((days_into_year(days_) + 7 - weekday() % 7) / 7, 2);
      case 'W':
        return number((days_into_year(days_) + 8 - weekday()) / 7, 2);
      case 'V':
        return number(days_into_year(thursday()) / 7 + 1, 2);
      case 'G':
        return number(civil_from_days(thursday()).year, 4);
      case 'g':
        return number(civil_from_days(thursday()).year % 100, 2);
      case 's':
        return number(floor_divide(time_.utc_micros(), kMicrosPerSecond), 1);
      case 'z':
        return offset();
      case 'Z':
        return word(zone_name_);
      case '%':
        return word("%");
      default:
        break;
    }
    if (expand_directive(directive.letter).empty()) fail_unknown_directive(directive.spelling, site_);
    formatted(expand_directive(directive.letter));
  }

  static std::int64_t days_into_year(std::int64_t days) {
    return days - days_from_civil({civil_from_days(days).year, 1, 1});
  }

  int weekday() const { return weekday_of(days_); }
  /// An ISO week belongs to the year of its Thursday.
  std::int64_t thursday() const { return days_ + 4 - weekday(); }

  void word(std::string_view word) { text_.append(word); }

  void number(std::int64_t value, std::ptrdiff_t width, char fill = '0') {
    if (flag_ == 0 && fill == '0' && (width == 2 || (width == 4 && value < 10'000))) {
      const auto digits = static_cast<unsigned>(value);
      width == 2 ? write_two_digits(text_.extend(2), digits) : write_four_digits(text_.extend(4), digits);
      return;
    }
    char digits[kNumberTextRoom];
    const std::ptrdiff_t size = write_int(digits, value) - digits;
    if (flag_ == '_' || flag_ == '0') fill = flag_ == '_' ? ' ' : '0';
    for (; flag_ != '-' && width > size; --width) text_.append(fill);
    text_.append({digits, digits + size});
  }

  void offset() {
    const std::int64_t minutes = time_.offset_seconds.value_or(0) / 60;
    word(minutes < 0 ? "-" : "+");
    number(std::abs(minutes) / 60, 2);
    if (flag_ == ':') word(":");
    number(std::abs(minutes) % 60, 2);
  }

  TextBuffer& text_;
  ClockTime time_;
  std::string_view zone_name_;
  Site site_;
  std::int64_t days_;
  CivilDate date_;
  std::int64_t micros_;  // Since midnight.
  char flag_ = 0;
};

}  // namespace

void fail_unknown_directive(std::string_view spelling, Site site) {
  throw JobError(quote_for_message(spelling) + " is not a directive of a time format", site);
}

char* write_date(char* out, std::int64_t days) {
  const CivilDate date = civil_from_days(days);
  out = write_four_digits(out, date.year);
  out = write_after(out, '-', date.month);
  return write_after(out, '-', date.day);
}

char* write_timestamp(char* out, std::int64_t micros) {
  const ClockFace face = ClockFace::at(micros);
  out = write_date(out, floor_divide(micros, kMicrosPerDay));
  out = write_after(out, 'T', face.hour);
  out = write_after(out, ':', face.minute);
  out = write_after(out, ':', face.second);
  if (const unsigned fraction = micros - floor_divide(micros, kMicrosPerSecond) * kMicrosPerSecond) {
    out = write_four_digits(write_after(out, '.', fraction / 10'000), fraction % 10'000);
  }
  *out = 'Z';
  return out + 1;
}

void append_time(TextBuffer& text, std::string_view format, ClockTime time, std::string_view zone_name,
                 Site site) {
  TimeWriter(text, time, zone_name, site).formatted(format);
}

}  // namespace pipec::rt
