// The definition of CSV, one row at a time. The vector indexer and the search for row starts must agree with
// it.
//
// A quote opens a field only at the field's start; anywhere else it is an ordinary character, as in `5"`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/io/arena.h"

namespace pipec::rt {

inline constexpr std::size_t kMaxColumns = 100'000;

struct Dialect {
  std::string separator = ",";
  std::string comment;  // Empty for none.
  /// Spaces after a separator belong to no field.
  bool padded = false;
  /// Within quotes, `\"` is a quote and `\\` a backslash.
  bool has_backslashes = false;

  /// Whether a quote that follows this text, within quotes, is escaped by it.
  bool escapes_quote_after(std::string_view text) const {
    return has_backslashes && (text.size() - (text.find_last_not_of('\\') + 1)) % 2 == 1;
  }
};

/// Refuses what cannot part fields.
void check_separator(std::string_view separator);

struct CsvRow {
  std::string_view text;  // Without its line end.
  /// Their values. A row keeps no more than kMaxColumns, but counts them all.
  std::vector<std::string_view> fields;
  std::size_t width = 0;
  std::size_t padded_fields = 0;
  bool is_comment = false;
  /// No field has quotes or content.
  bool is_empty = false;
  /// Something other than spaces follows a closing quote.
  bool has_stray_text = false;

  /// Whether it is no part of a table of this width. In a table of one column, spaces may be a value.
  bool is_blank(std::size_t table_width) const;
};

/// Keeps the values of fields that hold escapes, each followed by kReadPadding.
class Unquoter {
 public:
  std::string_view undouble(std::string_view inside_quotes);
  std::string_view unescape(std::string_view inside_quotes);
  void clear() { memory_.clear(); }

 private:
  Arena memory_;
};

class Tokenizer {
 public:
  enum class Outcome : std::uint8_t { kRow, kNeedsMore, kUnclosedQuote };

  Tokenizer(const Dialect& dialect, Unquoter& unquoter) : dialect_(dialect), unquoter_(unquoter) {}

  /// Takes a row off the front of `text`. `is_all` says that no more text follows.
  Outcome next(std::string_view& text, bool is_all);
  const CsvRow& row() const { return row_; }

 private:
  const char* field_end(const char* at, const char* end) const;
  const char* take_quoted(const char* quote, const char* end, std::string_view& value);

  const Dialect& dialect_;
  Unquoter& unquoter_;
  CsvRow row_;
};

}  // namespace pipec::rt
