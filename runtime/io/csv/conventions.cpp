#include "runtime/io/csv/conventions.h"

namespace pipec::rt {

/// The columns that are read as these kinds decide. If they cannot, others do that hold nothing else.
template <typename Judge>
Conventions::Vote Conventions::poll(Kind kind, Kind other_kind, const Judge& judge) const {
  constexpr int kDecisiveLead = 32;
  const std::size_t width = sample_.kinds.size();
  int lead = 0;
  int first_step = 0;
  std::vector<std::optional<int>> lead_of_column(width, 0);

  Unquoter unquoter;
  Tokenizer tokenizer(dialect_, unquoter);
  std::string_view text = sample_.text;
  while (std::abs(lead) < kDecisiveLead && !text.empty() &&
         tokenizer.next(text, sample_.is_all) == Tokenizer::Outcome::kRow) {
    if (tokenizer.row().width != width) continue;
    for (std::size_t column = 0; column < width; ++column) {
      const std::string_view cell = trim_cell(tokenizer.row().fields[column]);
      if (!lead_of_column[column] || spells_missing(cell)) continue;
      const Vote vote = judge(cell);
      const int step = vote == Vote::kFirst ? 1 : vote == Vote::kSecond ? -1 : 0;
      if (sample_.kinds[column] == kind || sample_.kinds[column] == other_kind) {
        lead += step;
        if (first_step == 0) first_step = step;
      } else if (vote == Vote::kUnfit) {
        lead_of_column[column].reset();
      } else {
        *lead_of_column[column] += step;
      }
    }
  }
  if (lead == 0) lead = first_step;
  if (lead == 0) {
    for (const std::optional<int>& of_column : lead_of_column) lead += of_column.value_or(0);
  }
  return lead > 0 ? Vote::kFirst : lead < 0 ? Vote::kSecond : Vote::kEither;
}

char Conventions::decimal_mark() {
  if (decimal_mark_) return *decimal_mark_;
  const Vote vote = poll(Kind::kFloat, Kind::kInt, [&](std::string_view cell) {
    const bool fits_point = plain_number(cell, '.').has_value();
    const bool fits_comma = plain_number(cell, ',').has_value();
    if (fits_point != fits_comma) return fits_point ? Vote::kFirst : Vote::kSecond;
    if (!fits_point) return Vote::kUnfit;
    return dialect_.separator == "," && cell.contains('.') ? Vote::kFirst : Vote::kEither;
  });
  return decimal_mark_.emplace(vote == Vote::kFirst ? '.' : vote == Vote::kSecond ? ',' : kUnknownMark);
}

DateOrder Conventions::date_order() {
  using enum DateOrder;
  if (date_order_) return *date_order_;
  DateSpeller speller;
  const Vote vote = poll(Kind::kDate, Kind::kTimestamp, [&](std::string_view cell) {
    if (!is_numeric_date(cell)) return Vote::kUnfit;
    const bool fits_day_first = speller.read_numeric(cell, kDayFirst).has_value();
    const bool fits_month_first = speller.read_numeric(cell, kMonthFirst).has_value();
    return fits_day_first == fits_month_first ? Vote::kEither : fits_day_first ? Vote::kFirst : Vote::kSecond;
  });
  return date_order_.emplace(vote == Vote::kFirst    ? kDayFirst
                             : vote == Vote::kSecond ? kMonthFirst
                                                     : kUnknown);
}

}  // namespace pipec::rt
