#include "runtime/io/csv/tokenizer.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/abi/value.h"
#include "runtime/io/support.h"
#include "runtime/io/text/lines.h"
#include "runtime/values/byte_search.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {

void check_separator(std::string_view separator) {
  if (separator.empty() || separator.find_first_of("\"\r\n") != std::string_view::npos) {
    throw JobError("`separator` cannot be " + quote_for_message(separator));
  }
}

bool CsvRow::is_blank(std::size_t table_width) const {
  return is_comment || is_empty || (width != table_width && trim_spaces(text).empty());
}

std::string_view Unquoter::undouble(std::string_view inside_quotes) {
  char* const value = memory_.bytes(inside_quotes.size());
  char* out = value;
  constexpr std::size_t kStep = 32;
  while (inside_quotes.size() > kStep) {
    const Word quotes = byte_mask<kStep>(inside_quotes.data(), '"');
    const std::size_t kept = quotes == 0 ? kStep : std::countr_zero(quotes) + 1;
    std::memcpy(out, inside_quotes.data(), kStep);
    out += kept;
    inside_quotes.remove_prefix(kept + (quotes == 0 ? 0 : 1));
  }
  bool is_second_quote = false;
  for (const char byte : inside_quotes) {
    *out = byte;
    out += is_second_quote ? 0 : 1;
    is_second_quote = (byte == '"') != is_second_quote;
  }
  return {value, out};
}

std::string_view Unquoter::unescape(std::string_view inside_quotes) {
  char* const value = memory_.bytes(inside_quotes.size());
  char* out = value;
  while (!inside_quotes.empty()) {
    const std::string_view pair = inside_quotes.substr(0, 2);
    const std::size_t size = pair == R"(\")" || pair == R"(\\)" || pair == R"("")" ? 2 : 1;
    *out++ = pair[size - 1];
    inside_quotes.remove_prefix(size);
  }
  return {value, out};
}

Tokenizer::Outcome Tokenizer::next(std::string_view& text, bool is_all) {
  const char* at = text.data();
  const char* const end = at + text.size();
  row_.fields.clear();
  row_.width = row_.padded_fields = 0;
  row_.is_comment = !dialect_.comment.empty() && text.starts_with(dialect_.comment);
  row_.is_empty = true;
  row_.has_stray_text = false;

  if (row_.is_comment) at = std::find_if(at, end, is_line_end);
  while (!row_.is_comment) {
    const char* const start = at;
    std::string_view value;
    if (at != end && *at == '"') {
      const char* const closed = take_quoted(at, end, value);
      if (closed == nullptr) return is_all ? Outcome::kUnclosedQuote : Outcome::kNeedsMore;
      at = field_end(closed, end);
      row_.has_stray_text |= !trim_spaces({closed, at}).empty();
    } else {
      at = field_end(at, end);
      value = {start, at};
    }
    row_.is_empty &= at == start;
    if (row_.width++ < kMaxColumns) row_.fields.push_back(value);
    if (at == end || is_line_end(*at)) break;

    at += dialect_.separator.size();
    if (dialect_.padded && at != end && *at == ' ') {
      ++row_.padded_fields;
      while (at != end && *at == ' ') ++at;
    }
  }

  const std::string_view rest(at, end);
  if (!is_all && (rest.empty() || rest == "\r")) return Outcome::kNeedsMore;
  row_.text = {text.data(), at};
  text = rest.substr(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1));
  return Outcome::kRow;
}

const char* Tokenizer::field_end(const char* at, const char* end) const {
  const std::string_view separator = dialect_.separator;
  for (; at != end && !is_line_end(*at); ++at) {
    if (*at == separator[0] && (separator.size() == 1 || std::string_view(at, end).starts_with(separator)))
      break;
  }
  return at;
}

/// Gives the place after the closing quote, or null if there is none.
const char* Tokenizer::take_quoted(const char* quote, const char* end, std::string_view& value) {
  const char* const start = quote + 1;
  for (const char* at = start;; at = quote + 1) {
    quote = static_cast<const char*>(std::memchr(at, '"', end - at));
    if (quote == nullptr) return nullptr;
    if (dialect_.escapes_quote_after({at, quote})) continue;
    if (quote + 1 != end && quote[1] == '"') {
      ++quote;
      continue;
    }
    value = {start, quote};
    if (dialect_.has_backslashes) {
      value = unquoter_.unescape(value);
    } else if (at != start) {
      value = unquoter_.undouble(value);
    }
    return quote + 1;
  }
}

}  // namespace pipec::rt
