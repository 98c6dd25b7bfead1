#pragma once

#include <string>
#include <string_view>

namespace pipec::syntax {

/// Source text that arrives a line at a time, as in the shell.
class Entry {
 public:
  /// `line` ends in a line end.
  void add(std::string_view line);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// Whether more lines must follow: a bracket, a comment or a raw string is open, or the last line goes on.
  [[nodiscard]] bool is_unfinished() const;

 private:
  std::string text_;
  std::size_t lexed_ = 0;  // The bytes that are accounted for below. The rest end inside a token.
  int open_brackets_ = 0;
  bool goes_on_ = false;
};

/// Whether a line belongs to the statement above it, whatever that ends in.
bool continues_statement(std::string_view line);

}  // namespace pipec::syntax
