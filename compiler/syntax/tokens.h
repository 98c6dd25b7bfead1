// Tokens, free of ANTLR's headers: for the token pass, syntax errors and the formatter.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "compiler/support/diagnostic.h"

namespace pipec::syntax {

enum class TokenKind : std::uint8_t {
  kName,
  kKeyword,
  kSymbol,  // An operator or a bracket, `${` and `_` included.
  kNumber,
  kAttribute,
  kRawString,
  kOpenString,
  kStringText,
  kCloseString,
  kComment,
  kLineEnd,
  kForeign,  // No part of Pipe.

  // Made by the token pass.
  kEnd,
  kLabel,
  kArrowAhead,
  kTypeBracket,
  kEndOfFile,
};

struct Token {
  TokenKind kind;
  std::uint16_t lexer_type = 0;
  std::uint32_t depth = 0;  // The brackets around it, as the token pass counts them.
  Span span;
  std::string_view text;

  /// Whether it is that keyword or symbol.
  [[nodiscard]] bool is(std::string_view spelling) const {
    return (kind == TokenKind::kSymbol || kind == TokenKind::kKeyword) && text == spelling;
  }
  [[nodiscard]] bool opens() const {
    return is("(") || is("[") || is("{") || is("${") || kind == TokenKind::kTypeBracket;
  }
  [[nodiscard]] bool closes() const { return is(")") || is("]") || is("}"); }
  [[nodiscard]] bool is_blank() const { return kind == TokenKind::kLineEnd || kind == TokenKind::kComment; }
  /// Whether an expression can end with it.
  [[nodiscard]] bool ends_operand() const {
    return kind == TokenKind::kName || kind == TokenKind::kNumber || kind == TokenKind::kRawString ||
           kind == TokenKind::kCloseString || closes() || is("_") || is("true") || is("false");
  }
};

/// All of a file but its spaces. Reports strings and comments that never close, and characters that no name
/// holds.
std::vector<Token> lex(const SourceFile& file, Diagnostics& diagnostics);

/// Turns keywords that stand for fields into names: `rule.match`, `in: Int`, `copy(in = 2)`.
void rename_keyword_fields(std::vector<Token>& tokens);

/// Whether a line that ends in this token goes on.
bool continues_after(const Token& token);
/// Whether a line that starts with this token belongs to the one before.
bool continues_before(const Token& token);

/// The tokens that the parser reads, the last being kEndOfFile: see grammar/PipeParser.g4. Reports brackets
/// that do not pair up, and then makes them do so.
std::vector<Token> run_token_pass(const SourceFile& file, std::vector<Token> tokens,
                                  Diagnostics& diagnostics);

}  // namespace pipec::syntax
