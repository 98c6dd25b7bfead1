// JSON as a list of tokens, found by simdjson's first stage. That stage lives in simdjson's library, which
// picks the instruction set at run time; the walks over its tokens are scalar and are ours.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "runtime/io/text/lines.h"

namespace simdjson::internal {
class dom_parser_implementation;
}

namespace pipec::rt::json {

/// Arrays and objects may nest this deep.
inline constexpr int kMaxDepth = 1000;

inline constexpr const char* kNotUtf8 = "the text is not UTF-8";
inline constexpr const char* kBadEscape = "a string holds an invalid escape";

/// Points at the offset of a token's first byte. The next token is `token + 1`.
using Token = const std::uint32_t*;

inline bool is_space(char c) {
  return c == ' ' || c == '\t' || is_line_end(c);
}

/// A text and its tokens. The byte after the text is a line end, which `end` and a few tokens after it point
/// at. No value starts with one, so a walk stops there without counting.
struct Document {
  const char* text = nullptr;
  Token begin = nullptr;
  Token end = nullptr;

  const char* at(Token token) const { return text + *token; }
  char first_byte(Token token) const { return text[*token]; }

  /// The source from `first` up to `after`, without the white space at its end.
  std::string_view source(Token first, Token after) const {
    const char* stop = at(after);
    while (is_space(stop[-1])) --stop;
    return {at(first), stop};
  }
  /// What stands between the quotes of a string, escapes and all.
  std::string_view quoted(Token token) const {
    const char* close = at(token + 1) - 1;
    while (*close != '"') [[unlikely]]
      --close;
    return {at(token) + 1, close};
  }
};

class Tokenizer {
 public:
  Tokenizer();
  ~Tokenizer();

  /// `text` is followed by a line end and kReadPadding. Gives null, or what is wrong with the text.
  const char* scan(std::string_view text, Document& document);

 private:
  std::unique_ptr<simdjson::internal::dom_parser_implementation> stage_;
};

/// The token after the value, or null if its brackets never close. Nothing else is checked.
Token skip_value(const Document& document, Token token);

struct SyntaxError {
  Token token = nullptr;
  const char* cause = nullptr;
};

/// The token after the value. If that is not valid JSON, gives null and fills in `error`.
Token check_value(const Document& document, Token token, SyntaxError& error);

/// Whether this is a number as JSON spells it, or NaN or an infinity as Python and Spark write them.
bool is_number(std::string_view text);

}  // namespace pipec::rt::json
