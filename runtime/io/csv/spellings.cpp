#include "runtime/io/csv/spellings.h"

#include <algorithm>
#include <initializer_list>
#include <span>

#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0";

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> lower_case_words) {
  const auto same = [](char byte, char lower) {
    return byte == lower || (byte >= 'A' && byte <= 'Z' && byte + 32 == lower);
  };
  return std::ranges::any_of(lower_case_words,
                             [&](std::string_view word) { return std::ranges::equal(text, word, same); });
}

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const auto* end = std::ranges::find_if(text, [](char byte) { return byte < '0' || byte > '9'; });
  const std::string_view digits(text.begin(), end);
  text.remove_prefix(digits.size());
  return digits;
}

/// Takes the groups that follow the first. They have three digits, or two before the last, as in India.
bool take_groups(std::string_view& text, std::string_view group_mark, std::string& plain) {
  std::size_t middle_size = 0;
  while (skip(text, group_mark)) {
    const std::string_view group = take_digits(text);
    plain += group;
    if (!text.starts_with(group_mark)) return group.size() == 3;
    if (middle_size == 0) middle_size = group.size();
    if (group.size() != middle_size || middle_size < 2 || middle_size > 3) return false;
  }
  return true;
}

/// Tries each form, starting with the one that worked last.
template <typename Read>
std::optional<ClockTime> first_that_fits(std::span<const std::string_view> forms, std::size_t& last,
                                         const Read& read) {
  for (std::size_t i = 0; i < forms.size(); ++i) {
    const std::size_t form = last + i < forms.size() ? last + i : last + i - forms.size();
    if (const std::optional<ClockTime> time = read(forms[form])) {
      last = form;
      return time;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string_view trim_cell(std::string_view text) {
  while (true) {
    text = trim_spaces(text);
    if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else if (!skip(text, kNoBreakSpace)) {
      return text;
    }
  }
}

bool spells_missing(std::string_view text) {
  return text.empty() || text == "\\N" || is_one_of(text, {"na", "n/a", "null"});
}

std::optional<bool> read_truth(std::string_view text) {
  if (is_one_of(text, {"true", "t", "yes", "y", "1"})) return true;
  if (is_one_of(text, {"false", "f", "no", "n", "0"})) return false;
  return std::nullopt;
}

std::optional<std::string> plain_number(std::string_view text, char decimal_mark) {
  std::string plain;
  if (!skip(text, "+") && (skip(text, "-") || skip(text, "\u2212"))) plain = "-";
  const std::string_view leading = take_digits(text);
  plain += leading;
  if (!leading.empty() && leading.size() <= 3 && leading[0] != '0') {
    const std::string_view group_marks[] = {
        decimal_mark == '.' ? "," : ".", " ", "'", kNoBreakSpace, "\u202f", "\u2019"};
    const auto* mark =
        std::ranges::find_if(group_marks, [&](std::string_view one) { return text.starts_with(one); });
    if (mark != std::end(group_marks) && !take_groups(text, *mark, plain)) return std::nullopt;
  }
  std::string_view decimals;
  if (skip(text, {&decimal_mark, 1})) {
    decimals = take_digits(text);
    plain.append(".").append(decimals);
  }
  if (leading.empty() && decimals.empty()) return std::nullopt;
  if (skip(text, "e") || skip(text, "E")) {
    plain += !skip(text, "+") && skip(text, "-") ? "e-" : "e";
    const std::string_view exponent = take_digits(text);
    if (exponent.empty()) return std::nullopt;
    plain += exponent;
  }
  return text.empty() ? std::optional(std::move(plain)) : std::nullopt;
}

std::size_t year_digits_of_numeric_date(std::string_view text) {
  const auto takes_day_or_month = [&] {
    const std::size_t size = take_digits(text).size();
    return (size == 1 || size == 2) && (skip(text, "/") || skip(text, ".") || skip(text, "-"));
  };
  if (!takes_day_or_month()) return 0;
  if (!takes_day_or_month()) return 0;
  const std::size_t year_digits = take_digits(text).size();
  const bool ends = text.empty() || text[0] == ' ' || text[0] == ',';
  return ends && (year_digits == 2 || year_digits == 4) ? year_digits : 0;
}

std::optional<ClockTime> DateSpeller::read_unambiguous(std::string_view text) {
  static constexpr std::string_view kForms[] = {"%Y-%m-%d",     "%Y/%m/%d",     "%Y.%m.%d",  "%d %b %Y",
                                                "%d-%b-%Y",     "%d/%b/%Y",     "%b %d, %Y", "%b %d %Y",
                                                "%a, %d %b %Y", "%a, %b %d, %Y"};
  return first_that_fits(kForms, last_date_form_, [&](std::string_view form) { return read_as(text, form); });
}

std::optional<ClockTime> DateSpeller::read_numeric(std::string_view text, DateOrder order) {
  const char mark = text[text[1] >= '0' ? 2 : 1];
  const bool day_first = order == DateOrder::kDayFirst;
  // With leading zeros it is ISO 8601 in another order, and that has the quicker parser.
  if (char iso[kTimeTextRoom];
      text.size() >= 10 && text.size() <= sizeof iso && text[2] == mark && text[5] == mark) {
    const char* day = &text[day_first ? 0 : 3];
    const char* month = &text[day_first ? 3 : 0];
    const char date[] = {text[6], text[7], text[8], text[9], '-', month[0], month[1], '-', day[0], day[1]};
    text.copy(iso, sizeof iso);
    std::ranges::copy(date, iso);
    if (const std::optional<ClockTime> time = parse_iso_time({iso, text.size()})) return time;
  }
  const char form[] = {'%', day_first ? 'd' : 'm', mark, '%', day_first ? 'm' : 'd', mark, '%', 'Y'};
  return read_as(text, {form, sizeof form});
}

std::optional<ClockTime> DateSpeller::read_as(std::string_view text, std::string_view date_format) {
  static constexpr std::string_view kTimes[] = {"",
                                                " %H:%M",
                                                " %H:%M:%S",
                                                " %H:%M:%S.%f",
                                                " %I:%M %p",
                                                " %I:%M:%S %p",
                                                ", %I:%M:%S %p",
                                                ", %H:%M:%S",
                                                " %H:%M:%S %z",
                                                ":%H:%M:%S %z"};
  if (!text.contains(':')) return parse_time(text, date_format);
  return first_that_fits(kTimes, last_time_form_, [&](std::string_view time) {
    return parse_time(text, format_.assign(date_format).append(time));
  });
}

}  // namespace pipec::rt
