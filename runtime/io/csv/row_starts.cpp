#include "runtime/io/csv/row_starts.h"

#include <algorithm>

#include "runtime/io/text/lines.h"
#include "runtime/io/text/text_window.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::int64_t kShortLook = 4 << 10;
constexpr std::int64_t kLongLook = 256 << 10;

/// Follows the Tokenizer's state through whole lines, by jumping from quote to quote.
class QuoteFollower {
 public:
  QuoteFollower(const Dialect& dialect, bool is_inside) : dialect_(dialect), is_inside_(is_inside) {}

  void follow(std::string_view lines) {
    bool is_comment = !is_inside_ && starts_comment(lines);
    std::size_t at = 0;
    for (std::size_t quote = 0; (quote = lines.find('"', at)) != kNone; at = quote + 1) {
      const std::string_view before = lines.substr(at, quote - at);
      if (is_inside_) {
        if (dialect_.escapes_quote_after(before)) continue;
        is_inside_ = lines.substr(quote + 1).starts_with('"');
        if (is_inside_) ++quote;
        continue;
      }
      if (const std::size_t line_end = dialect_.comment.empty() ? kNone : before.find_last_of("\r\n");
          line_end != kNone) {
        is_comment = starts_comment(before.substr(line_end + 1));
      }
      is_inside_ = !is_comment && (quote == 0 || ends_at_field_start(before));
    }
  }

  bool is_inside() const { return is_inside_; }

 private:
  bool starts_comment(std::string_view line) const {
    return !dialect_.comment.empty() && line.starts_with(dialect_.comment);
  }

  bool ends_at_field_start(std::string_view text) const {
    if (text.ends_with('\n') || text.ends_with('\r')) return true;
    if (dialect_.padded) text = text.substr(0, text.find_last_not_of(' ') + 1);
    const std::string_view separator = dialect_.separator;
    if (separator.size() == 1 || !text.ends_with(separator)) return text.ends_with(separator);
    // A longer separator may overlap itself, as `::` does in `:::`, so only a search from the left is right.
    std::size_t field = 0;
    for (std::size_t found = 0; (found = text.find(separator, field)) != kNone;)
      field = found + separator.size();
    return field == text.size();
  }

  const Dialect& dialect_;
  bool is_inside_;
};

template <typename... Followers>
void follow_range(TextFile& file, TextRange range, Followers&... followers) {
  TextWindow window(file, range);
  for (std::string_view lines; !(lines = window.next_lines()).empty();) (followers.follow(lines), ...);
}

}  // namespace

RowStarts::RowStarts(FileScan& scan, const CsvLayout& layout, KnownQuoting& known)
    : scan_(scan),
      file_(scan.text()),
      layout_(layout),
      known_(known),
      rows_begin_(file_.whole().begin + static_cast<std::int64_t>(layout.rows_offset)) {}

bool RowStarts::is_within_quotes(std::int64_t line_start) {
  for (const std::int64_t look : {kShortLook, kLongLook}) {
    const TextRange lines = lines_before(line_start, look);
    QuoteFollower from_outside(layout_.dialect, false);
    QuoteFollower from_inside(layout_.dialect, true);
    follow_range(file_, lines, from_outside, from_inside);
    if (lines.begin == rows_begin_ || from_outside.is_inside() == from_inside.is_inside())
      return from_outside.is_inside();

    has_assumed_ =
        !from_outside.is_inside() && looks_like_rows(lines) && scan_.assume_row_starts_at(line_start);
    if (has_assumed_) return false;
  }
  return prove_within_quotes(line_start);
}

std::int64_t RowStarts::first_row_in(TextRange lines) {
  if (lines.begin <= rows_begin_ || lines.begin == lines.end)
    return std::clamp(rows_begin_, lines.begin, lines.end);
  if (!is_within_quotes(lines.begin)) return lines.begin;
  QuoteFollower follower(layout_.dialect, true);
  TextWindow window(file_, lines);
  for (std::string_view text; !(text = window.next_lines()).empty();) {
    for (std::string_view line; cut_lines(text, &line, 1) == 1;) {
      follower.follow(line);
      if (!follower.is_inside()) return window.position_of(text.data());
    }
  }
  return lines.end;
}

void RowStarts::note_row_start(std::int64_t lines_end) {
  scan_.note_row_starts_at(lines_end);
  if (has_assumed_) return;
  const std::scoped_lock lock(known_.mutex);
  known_.is_quoted_at[lines_end] = false;
}

TextRange RowStarts::lines_before(std::int64_t line_start, std::int64_t bytes) {
  if (line_start - bytes <= rows_begin_) return {rows_begin_, line_start};
  return {std::min(file_.next_line_start(line_start - bytes, line_start), line_start), line_start};
}

/// A bad row here and there does not count against them.
bool RowStarts::looks_like_rows(TextRange lines) {
  TextWindow window(file_, lines);
  window.refill();
  Unquoter unquoter;
  Tokenizer tokenizer(layout_.dialect, unquoter);
  const std::size_t width = layout_.columns.size();
  int lead = 0;
  for (std::string_view text = window.text();
       !text.empty() && tokenizer.next(text, window.at_end()) == Tokenizer::Outcome::kRow;) {
    if (!tokenizer.row().is_blank(width)) lead += tokenizer.row().width == width ? 1 : -1;
  }
  return lead > 0;
}

bool RowStarts::prove_within_quotes(std::int64_t line_start) {
  // Other pieces wait, and then go on from here, so that the file is followed once.
  const std::scoped_lock lock(known_.mutex);
  known_.is_quoted_at.emplace(rows_begin_, false);
  const auto [start, is_inside] = *std::prev(known_.is_quoted_at.upper_bound(line_start));
  QuoteFollower follower(layout_.dialect, is_inside);
  follow_range(file_, {start, line_start}, follower);
  return known_.is_quoted_at[line_start] = follower.is_inside();
}

}  // namespace pipec::rt
