#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/io/csv/layout.h"
#include "runtime/io/schema/column_guess.h"
#include "runtime/io/schema/schema.h"
#include "runtime/io/support.h"
#include "runtime/io/text/text_window.h"
#include "runtime/io/text/utf8_check.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

/// One pass over all the rows of a file, read with some settings.
class Census {
 public:
  Census(TextFile& file, const CsvSettings& settings)
      : layout(find_layout(file, settings, nullptr)),
        columns(layout.columns.size()),
        conventions_(layout.dialect, layout.sample(std::vector(columns.size(), Kind::kUnit)),
                     settings.decimal_mark),
        reader_(conventions_, settings.date_format),
        spellings_(columns.size()) {
    if (columns.empty()) throw JobError(file.file().path + " has no rows");
    TextWindow window(file, file.whole());
    window.skip_to(file.whole().begin + static_cast<std::int64_t>(layout.rows_offset));
    Unquoter unquoter;
    Tokenizer tokenizer(layout.dialect, unquoter);
    while (!window.text().empty() || !window.at_end()) {
      std::string_view text = window.text();
      const Tokenizer::Outcome outcome = tokenizer.next(text, window.at_end());
      if (outcome == Tokenizer::Outcome::kUnclosedQuote) {
        fail_with_hint(fmt::format("{}: {}: {}", file.file().path, kUnclosedQuote, quote_excerpt(text)),
                       quote_hint(text));
      }
      if (outcome == Tokenizer::Outcome::kRow) add(tokenizer.row());
      window.consume(window.text().size() - text.size());
      if (outcome == Tokenizer::Outcome::kNeedsMore) window.refill();
      unquoter.clear();
    }
  }

  /// A header is text above columns that are not. Years are as likely to be names as values.
  bool first_row_is_data() {
    std::size_t typed = 0;
    std::size_t years = 0;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::string& name = layout.columns[i];
      if (columns[i].is_text() || spells_missing(trim_cell(name))) continue;
      ColumnGuess with_first = columns[i];
      with_first.add(name, reader_);
      if (with_first.is_text()) return false;
      ++typed;
      if (name.size() == 4 && name >= "1800" && name < "2200") ++years;
    }
    return typed > 0 && (years < typed || years < 2);
  }

  /// The one decimal mark, or format of numeric dates, that all the file's typed columns agree on.
  std::string only_spelling(Kind kind, Kind other_kind, Reading ambiguity) const {
    std::set<std::string> seen;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Kind found = payload_of(columns[i].type())->kind;
      if (found == kind || found == other_kind || columns[i].ambiguity() == ambiguity)
        seen.insert_range(spellings_[i]);
    }
    return seen.size() == 1 ? *seen.begin() : "";
  }

  CsvLayout layout;
  std::vector<ColumnGuess> columns;
  std::int64_t bad_rows = 0;
  std::int64_t bad_rows_like_comments = 0;

 private:
  void add(const CsvRow& row) {
    if (row.is_blank(columns.size())) return;
    if (row.width != columns.size() || row.has_stray_text) {
      ++bad_rows;
      if (row.text.starts_with('#')) ++bad_rows_like_comments;
      return;
    }
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[i].add(row.fields[i], reader_);
      if (!columns[i].is_text() || columns[i].ambiguity() != Reading::kRead)
        note_spelling(trim_cell(row.fields[i]), spellings_[i]);
    }
  }

  void note_spelling(std::string_view cell, std::set<std::string>& spellings) {
    if (is_numeric_date(cell)) {
      const bool day_first = dates_.read_numeric(cell, DateOrder::kDayFirst).has_value();
      if (day_first == dates_.read_numeric(cell, DateOrder::kMonthFirst).has_value()) return;
      const char mark = cell[cell.find_first_of("/.-")];
      spellings.insert(fmt::format("%{0}{2}%{1}{2}%Y", day_first ? 'd' : 'm', day_first ? 'm' : 'd', mark));
    } else if (cell.find_first_of(".,") != std::string_view::npos) {
      const bool fits_point = plain_number(cell, '.').has_value();
      if (fits_point != plain_number(cell, ',').has_value()) spellings.emplace(fits_point ? "." : ",");
    }
  }

  Conventions conventions_;
  CellReader reader_;
  DateSpeller dates_;
  std::vector<std::set<std::string>> spellings_;
};

bool is_utf8(TextFile& file) {
  TextWindow window(file, file.whole());
  for (std::string_view lines; !(lines = window.next_lines()).empty();) {
    if (!is_valid_utf8(lines)) return false;
  }
  return true;
}

/// A header may start with `#` too, but then it is as wide as the rows below it.
bool starts_with_comments(TextFile& file) {
  return file.head(1) == "#" && find_layout(file, {.comment = "#"}, nullptr).columns.size() >
                                    find_layout(file, {}, nullptr).columns.size();
}

/// A field may end in a plain backslash, but then its closing quote comes just before a separator or a line
/// end.
bool escapes_with_backslashes(TextFile& file) {
  const std::string head = file.head(kSampleBytes);
  for (std::size_t at = 0; (at = head.find(R"(\")", at)) != std::string::npos; at += 2) {
    if (at + 2 < head.size() && !std::string_view(",;\t|\r\n\"").contains(head[at + 2])) return true;
  }
  return false;
}

/// What a first pass shows to be needed.
CsvSettings settle(Census& census) {
  CsvSettings settings = {.header = !census.first_row_is_data(),
                          .separator = census.layout.dialect.separator,
                          .comment = census.layout.dialect.comment,
                          .has_backslashes = census.layout.dialect.has_backslashes};
  const std::string decimal = census.only_spelling(Kind::kInt, Kind::kFloat, Reading::kAmbiguousNumber);
  if (decimal == "," || (decimal == "." && settings.separator != ",")) settings.decimal_mark = decimal[0];
  const bool has_ambiguous_number =
      std::ranges::contains(census.columns, Reading::kAmbiguousNumber, &ColumnGuess::ambiguity);
  if (has_ambiguous_number && !decimal.empty()) settings.decimal_mark = decimal[0];
  settings.date_format = census.only_spelling(Kind::kDate, Kind::kTimestamp, Reading::kAmbiguousDate);
  if (census.bad_rows_like_comments > 0 || (!settings.header && census.layout.head.starts_with('#')))
    settings.comment = "#";
  return settings;
}

std::vector<std::string> options_of(const CsvSettings& settings) {
  std::vector<std::string> options;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) options.push_back(fmt::format("{} = {}", name, quote_for_message(value)));
  };
  if (!settings.header) options.emplace_back("header = false");
  if (settings.separator != "," || !settings.header) add("separator", settings.separator);
  if (settings.decimal_mark != 0) add("decimal", {&settings.decimal_mark, 1});
  add("dateFormat", settings.date_format);
  add("comment", settings.comment);
  if (settings.has_backslashes) add("escape", "\\");
  return options;
}

}  // namespace

Schema infer_csv_schema(const FileInfo& file, InputFile& input) {
  TextFile as_it_is(file, input, "");
  refuse_other_formats(as_it_is.head(kSampleBytes), file.path);
  const std::string encoding = is_utf8(as_it_is) ? "" : "windows-1252";
  TextFile text(file, input, encoding);
  const std::string comment = starts_with_comments(text) ? "#" : "";
  std::optional<Census> census(
      std::in_place, text,
      CsvSettings{.comment = comment, .has_backslashes = escapes_with_backslashes(text)});
  const CsvSettings settings = settle(*census);
  if (!settings.header || settings.decimal_mark != 0 || !settings.date_format.empty() ||
      !settings.comment.empty()) {
    census.emplace(text, settings);
  }

  Schema schema = {.reader = "csv", .options = options_of(settings)};
  if (!encoding.empty()) {
    schema.options.push_back("encoding = " + quote_for_message(encoding));
    schema.remarks.emplace_back("The file is not UTF-8. The encoding is a guess, so check its accents.");
  }
  if (census->bad_rows > 0) {
    schema.options.emplace_back(R"(onError = "skip")");
    schema.remarks.push_back(fmt::format("Rows that do not have {} well-formed fields: {}.",
                                         census->columns.size(), census->bad_rows));
  }
  std::vector<std::string> names;
  std::vector<const Type*> types;
  for (const ColumnGuess& column : census->columns) {
    names.push_back(settings.header ? census->layout.columns[names.size()]
                                    : fmt::format("column{}", names.size() + 1));
    types.push_back(column.type());
    if (column.ambiguity() == Reading::kRead) continue;
    const bool is_date = column.ambiguity() == Reading::kAmbiguousDate;
    schema.remarks.push_back(fmt::format("{} can be read as {} in more than one way: set `{}` to do so.",
                                         quote_excerpt(names.back()), is_date ? "dates" : "numbers",
                                         is_date ? "dateFormat" : "decimal"));
  }
  schema.row = Type::record("Row", std::move(names), std::move(types));
  return schema;
}

}  // namespace pipec::rt
