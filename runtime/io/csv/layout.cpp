#include "runtime/io/csv/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "runtime/io/csv/cell_reader.h"
#include "runtime/io/scan/columns.h"
#include "runtime/io/support.h"
#include "runtime/io/text/lines.h"
#include "runtime/io/text/text_window.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

constexpr std::string_view kSeparators[] = {",", ";", "\t", "|"};
constexpr std::size_t kRowsJudged = 100;

struct SampledRow {
  std::vector<std::string> fields;
  std::size_t width;
  std::size_t begin;
  std::size_t end;
  std::size_t filled;  // Fields that are not blank.
  bool follows_blank;
  bool is_padded;
  bool has_stray_text;
};

/// How the start of a file reads with one dialect.
struct Candidate {
  Dialect dialect;
  std::vector<SampledRow> rows;
  std::optional<std::size_t> unclosed_row;  // Where a row starts that the text ends within.
  std::size_t first = 0;                    // The header, or else the first row.
  std::size_t matched = 0;                  // Fields that have a column.
  double fit = 0;                           // The share of the rows that are sound.

  std::size_t width() const { return rows.empty() ? 0 : rows[first].width; }
};

class LayoutFinder {
 public:
  LayoutFinder(std::string_view head, bool is_all, const CsvSettings& settings, const Type* row_type)
      : head_(head),
        is_all_(is_all),
        settings_(settings),
        row_type_(row_type),
        given_separator_(settings.separator) {
    // Excel's own way to name the separator.
    constexpr std::string_view kHint = "sep=";
    const std::size_t line_end = head.find_first_of("\r\n");
    if (head.starts_with(kHint) && line_end == kHint.size() + 1 && head[kHint.size()] != '"') {
      if (given_separator_.empty()) given_separator_ = head.substr(kHint.size(), 1);
      start_ = line_end;
    }
  }

  Candidate choose(const std::string& path) const {
    const std::vector<std::string_view> separators = likely_separators();
    if (matches_by_name()) {
      // A clean file needs only its first row looked at.
      for (const std::string_view separator : separators) {
        Candidate clean = try_separator(separator, 1);
        if (clean.matched == row_type_->parts.size() && clean.matched > 1) return clean;
      }
    }
    std::vector<Candidate> candidates;
    for (const std::string_view separator : separators)
      candidates.push_back(try_separator(separator, kRowsJudged));
    const auto merit = [&](const Candidate& one) { return merit_of(one); };
    std::ranges::stable_sort(candidates, std::greater(), merit);
    if (!settings_.header && candidates.size() > 1 && candidates[1].width() > 1 &&
        merit(candidates[0]) == merit(candidates[1])) {
      fail_with_hint(fmt::format("{}: the separator could be {} or {}", path,
                                 quote_for_message(candidates[0].dialect.separator),
                                 quote_for_message(candidates[1].dialect.separator)),
                     "set `separator`");
    }
    return std::move(candidates[0]);
  }

 private:
  bool matches_by_name() const {
    return settings_.header && row_type_ != nullptr && row_type_->kind == Kind::kRecord;
  }

  std::vector<std::string_view> likely_separators() const {
    if (!given_separator_.empty()) return {given_separator_};
    // A lone column of numbers such as 3,5 comes from a file of semicolons that has no need of any.
    const bool is_lone_float = matches_by_name() && row_type_->parts.size() == 1 &&
                               payload_of(row_type_->parts[0])->kind == Kind::kFloat;
    std::vector<std::string_view> separators;
    for (const std::string_view separator : kSeparators) {
      if (separator == "," || (separator == ";" && is_lone_float) || head_.contains(separator[0]))
        separators.push_back(separator);
    }
    return separators;
  }

  std::tuple<std::size_t, bool, double, bool, bool> merit_of(const Candidate& candidate) const {
    constexpr double kMostRows = 0.5;
    const bool divides = candidate.width() > 1;
    const bool is_exact = row_type_ != nullptr && candidate.width() == row_type_->parts.size();
    return {candidate.matched, divides && candidate.fit > kMostRows, candidate.fit, divides, is_exact};
  }

  Candidate try_separator(std::string_view separator, std::size_t most_rows) const {
    Dialect dialect = {std::string(separator), settings_.comment, false, settings_.has_backslashes};
    const bool may_be_padded = separator.size() == 1 && separator != " " && separator != "\t";
    // Without a header, only a quote after the space tells padding from a space that is part of a value.
    if (may_be_padded && head_.contains(dialect.separator + (settings_.header ? " " : " \""))) {
      Candidate padded =
          judge({dialect.separator, dialect.comment, true, dialect.has_backslashes}, most_rows);
      const bool is_padded =
          settings_.header ? padded.width() > 1 && padded.rows[padded.first].is_padded
                           : padded.width() > 1 && std::ranges::all_of(padded.rows, &SampledRow::is_padded);
      if (is_padded) return padded;
    }
    return judge(std::move(dialect), most_rows);
  }

  Candidate judge(Dialect dialect, std::size_t most_rows) const {
    Candidate candidate = {.dialect = std::move(dialect)};
    sample_rows(candidate, most_rows);
    if (candidate.rows.empty()) return candidate;
    if (settings_.header) find_header(candidate);
    if (!settings_.header && row_type_ != nullptr)
      candidate.matched = std::min(candidate.width(), row_type_->parts.size());
    const std::span<const SampledRow> table = std::span(candidate.rows).subspan(candidate.first);
    const auto sound = std::ranges::count_if(table, [&](const SampledRow& row) {
      return row.width == candidate.width() && !row.has_stray_text &&
             (settings_.header || converts(row, candidate.dialect));
    });
    candidate.fit = static_cast<double>(sound) / static_cast<double>(table.size());
    return candidate;
  }

  void sample_rows(Candidate& candidate, std::size_t most_rows) const {
    Unquoter unquoter;
    Tokenizer tokenizer(candidate.dialect, unquoter);
    const CsvRow& row = tokenizer.row();
    bool follows_blank = false;
    for (std::string_view text = head_.substr(start_); !text.empty() && candidate.rows.size() < most_rows;) {
      const std::size_t begin = head_.size() - text.size();
      if (tokenizer.next(text, is_all_) != Tokenizer::Outcome::kRow) {
        candidate.unclosed_row = begin;
        return;
      }
      // Spaces alone may be the first value of a lone column, but they are never a header.
      const bool may_be_spaces =
          !settings_.header && row_type_ != nullptr && row_type_->parts.size() == row.width;
      if (row.is_blank(may_be_spaces ? row.width : 0)) {
        follows_blank = true;
        continue;
      }
      const auto filled =
          std::ranges::count_if(row.fields, [](std::string_view cell) { return !trim_cell(cell).empty(); });
      candidate.rows.push_back({.fields = {row.fields.begin(), row.fields.end()},
                                .width = row.width,
                                .begin = begin,
                                .end = head_.size() - text.size(),
                                .filled = static_cast<std::size_t>(filled),
                                .follows_blank = std::exchange(follows_blank, false),
                                .is_padded = row.padded_fields + 1 == row.width,
                                .has_stray_text = row.has_stray_text});
    }
  }

  /// The header is the row that names most fields, among those that have only titles above them. A title is
  /// sparser than the header, or starts with `#`, or is set apart by an empty row.
  void find_header(Candidate& candidate) const {
    candidate.matched = fields_named_by(candidate.rows[0]);
    std::size_t fullest_title = 0;
    for (std::size_t i = 1; i < candidate.rows.size(); ++i) {
      const SampledRow& above = candidate.rows[i - 1];
      const SampledRow& row = candidate.rows[i];
      if (!above.fields[0].starts_with('#')) fullest_title = std::max(fullest_title, above.filled);
      if (row.filled <= fullest_title && !row.follows_blank) continue;
      const std::size_t matched = fields_named_by(row);
      if (matched < candidate.matched ||
          (matched == candidate.matched && !is_title_of(candidate.rows[candidate.first], row)))
        continue;
      candidate.first = i;
      candidate.matched = matched;
    }
  }

  /// Where names do not tell: one cell, a few or a remark, above a fuller row with no number in it.
  bool is_title_of(const SampledRow& title, const SampledRow& header) const {
    const auto is_number = [](const std::string& cell) {
      return plain_number(trim_cell(cell), '.').has_value();
    };
    const bool is_remark = title.fields[0].starts_with("# ") && title.width != header.width;
    const bool is_lone_cell = title.filled == 1 && !title.fields[0].empty();
    const bool names_groups =
        row_type_ == nullptr && 2 * title.filled <= header.filled && title.filled + 1 < title.width;
    return (is_remark || is_lone_cell || names_groups) && header.filled > 1 &&
           std::ranges::none_of(header.fields, is_number);
  }

  std::size_t fields_named_by(const SampledRow& row) const {
    if (!matches_by_name()) return 0;
    return row_type_->parts.size() - std::ranges::count(find_columns(row_type_, row.fields), kNoColumn);
  }

  bool converts(const SampledRow& row, const Dialect& dialect) const {
    if (row_type_ == nullptr) return true;
    Conventions unsettled(dialect, {}, settings_.decimal_mark);
    CellReader reader(unsettled, settings_.date_format);
    for (std::size_t field = 0; field < std::min(row_type_->parts.size(), row.fields.size()); ++field) {
      const Type* type = row_type_->parts[field];
      Word value[2];
      if (payload_of(type)->kind != Kind::kString &&
          reader.read(type, row.fields[field], value) == Reading::kUnfit)
        return false;
    }
    return true;
  }

  std::string_view head_;
  bool is_all_;
  const CsvSettings& settings_;
  const Type* row_type_;
  std::string_view given_separator_;
  std::size_t start_ = 0;
};

[[noreturn]] void fail_in_head(const std::string& path, std::string_view head, std::size_t offset,
                               std::string_view cause, std::string_view hint) {
  const std::string padded = std::string(head.substr(0, offset)) + std::string(kReadPadding, '\0');
  fail_with_hint(fmt::format("{}, line {}: {}", path, 1 + count_line_ends({padded.data(), offset}), cause),
                 hint);
}

}  // namespace

std::string_view quote_hint(std::string_view text) {
  if (text.contains(R"(\")"))
    return R"(`escape = "\\"` reads quotes that are written \", as Spark writes them)";
  return R"(a field that starts with a quote must end with one, and a quote within it is written "")";
}

void refuse_other_formats(std::string_view head, const std::string& path) {
  using namespace std::string_view_literals;
  const auto refuse = [&](std::string_view what, std::string_view hint) {
    fail_with_hint(fmt::format("{} is {}, not CSV text", path, what), hint);
  };
  if (head.starts_with("PK\x03\x04") || head.starts_with("\xd0\xcf\x11\xe0")) {
    refuse("an Excel workbook, or another archive", "save the sheet as CSV");
  }
  if (head.starts_with("PAR1\x15")) refuse("a Parquet file", "read it with `parquet`");
  if (head.starts_with("\x1f\x8b"))
    refuse("compressed with gzip", "a name that ends in .gz has it decompressed");
  if (head.size() >= 4 && head[0] != '\0' && head[1] == '\0' && head[3] == '\0') {
    fail_with_hint(path + " is not UTF-8", R"(it looks like `encoding = "utf-16le"`)");
  }
}

CsvLayout find_layout(TextFile& file, const CsvSettings& settings, const Type* row_type) {
  const std::string& path = file.file().path;
  CsvLayout layout;
  Candidate best;
  // The sample grows only until it holds one row.
  for (std::size_t size = kSampleBytes; best.rows.empty(); size *= 8) {
    layout.head = file.head(size);
    layout.head_is_all = layout.head.size() < size;
    refuse_other_formats(layout.head, path);
    best = LayoutFinder(layout.head, layout.head_is_all, settings, row_type).choose(path);
    if (!best.rows.empty()) break;
    if (layout.head_is_all && !best.unclosed_row) return layout;
    if (layout.head_is_all)
      fail_in_head(path, layout.head, *best.unclosed_row, kUnclosedQuote, quote_hint(layout.head));
    if (size >= kMaxRowBytes)
      throw RowTooLong{file.whole().begin + static_cast<std::int64_t>(best.unclosed_row.value_or(0))};
  }

  SampledRow& first = best.rows[best.first];
  layout.rows_offset = settings.header ? first.end : first.begin;
  if (const std::size_t valid = valid_utf8_prefix(std::string_view(layout.head).substr(0, first.end));
      valid < first.end) {
    fail_in_head(path, layout.head, valid, kNotUtf8, kEncodingHint);
  }
  if (first.width > kMaxColumns) {
    throw JobError(fmt::format("{} has {} columns, and the limit is {}", path, first.width, kMaxColumns));
  }
  layout.dialect = std::move(best.dialect);
  layout.columns = std::move(first.fields);
  return layout;
}

}  // namespace pipec::rt
