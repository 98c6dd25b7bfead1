#include <PipeLexer.h>
#include <fmt/format.h>

#include "compiler/support/unicode.h"
#include "compiler/syntax/tokens.h"

namespace pipec::syntax {
namespace {

using grammar::PipeLexer;

/// The parser needs several hundred bytes for each token of a statement.
constexpr std::size_t kMaxTokens = 2'000'000;

/// Gives ANTLR one symbol a byte, so that invalid UTF-8 is no obstacle and positions are offsets.
class ByteStream : public antlr4::ANTLRInputStream {
 public:
  explicit ByteStream(std::string_view bytes) {
    _data.reserve(bytes.size());
    for (const unsigned char byte : bytes) _data.push_back(byte);
  }
};

class Lexer : public PipeLexer {
 public:
  using PipeLexer::PipeLexer;

  /// A stray `}` is for the token pass to report.
  std::size_t popMode() override { return modeStack.empty() ? mode : PipeLexer::popMode(); }
};

TokenKind kind_of(std::size_t type) {
  if (type >= PipeLexer::LET && type <= PipeLexer::FALSE) return TokenKind::kKeyword;
  switch (type) {
    case PipeLexer::NAME:
      return TokenKind::kName;
    case PipeLexer::ATTRIBUTE:
      return TokenKind::kAttribute;
    case PipeLexer::INTEGER:
    case PipeLexer::FLOAT:
      return TokenKind::kNumber;
    case PipeLexer::RAW_STRING:
      return TokenKind::kRawString;
    case PipeLexer::OPEN_STRING:
      return TokenKind::kOpenString;
    case PipeLexer::TEXT:
    case PipeLexer::ESCAPE:
      return TokenKind::kStringText;
    case PipeLexer::CLOSE_STRING:
      return TokenKind::kCloseString;
    case PipeLexer::COMMENT:
      return TokenKind::kComment;
    case PipeLexer::LINE_END:
      return TokenKind::kLineEnd;
    case PipeLexer::FOREIGN:
      return TokenKind::kForeign;
    default:
      return TokenKind::kSymbol;
  }
}

/// The lexer lets every byte past ASCII into a name; only letters and digits belong there.
void check_name(const Token& name, Diagnostics& diagnostics) {
  if (name.text.starts_with('`')) return;
  for (std::uint32_t at = 0; at < name.text.size();) {
    const Character character = first_character(name.text.substr(at));
    const auto end = static_cast<std::uint32_t>(at + character.size);
    const Span span{name.span.file, name.span.begin + at, name.span.begin + end};
    if (character.code_point == Character::kInvalid) {
      diagnostics.error(span, "this is not UTF-8").hint("save the file as UTF-8");
      return;
    }
    if (character.code_point != '_' && !character.is_alphanumeric()) {
      const bool is_curly_quote = character.code_point >= 0x2018 && character.code_point <= 0x201e;
      diagnostics
          .error(span, fmt::format("the character U+{:04X} can stand only in a string or a comment",
                                   character.code_point))
          .hint(is_curly_quote ? "write strings in straight quotes: \"text\"" : "");
      return;
    }
    at = end;
  }
}

void report_unclosed_string(const Token& quote, Diagnostics& diagnostics) {
  diagnostics.error(quote.span, "this string is not closed on its line")
      .hint(
          R"(end it with `"`; for a line end write `\n`, or use a raw string, r"...", which may span lines)");
}

}  // namespace

std::vector<Token> lex(const SourceFile& file, Diagnostics& diagnostics) {
  ByteStream bytes(file.text);
  Lexer lexer(&bytes);
  lexer.removeErrorListeners();

  std::vector<Token> tokens;
  std::vector<Token> open_quotes;
  for (auto next = lexer.nextToken(); next->getType() != antlr4::Token::EOF; next = lexer.nextToken()) {
    const std::size_t type = next->getType();
    const Span span{&file, static_cast<std::uint32_t>(next->getStartIndex()),
                    static_cast<std::uint32_t>(next->getStopIndex() + 1)};
    const Token token{.kind = kind_of(type),
                      .lexer_type = static_cast<std::uint16_t>(type),
                      .span = span,
                      .text = text_of(span)};
    if (tokens.size() == kMaxTokens) {
      diagnostics.error(span, fmt::format("a source file may hold at most {} tokens", kMaxTokens))
          .hint("keep data in a file of its own, and read it with `csv` or `json`");
      return tokens;
    }
    if (type == PipeLexer::UNCLOSED_COMMENT) {
      diagnostics.error(span, "this comment is never closed").hint("end it with `*/`");
      return tokens;
    }
    if (type == PipeLexer::UNCLOSED_RAW) {
      diagnostics.error(span, "this raw string is never closed")
          .hint("end it with `\"` and as many `#` as it starts with, which may be up to three");
      return tokens;
    }
    if (type == PipeLexer::UNCLOSED_STRING) {
      report_unclosed_string(open_quotes.front(), diagnostics);
      open_quotes.clear();
      lexer.modeStack.clear();
      lexer.setMode(PipeLexer::DEFAULT_MODE);
      continue;
    }
    if (token.kind == TokenKind::kName) check_name(token, diagnostics);
    if (token.kind == TokenKind::kOpenString) open_quotes.push_back(token);
    if (token.kind == TokenKind::kCloseString) open_quotes.pop_back();
    tokens.push_back(token);
  }
  if (!open_quotes.empty()) report_unclosed_string(open_quotes.front(), diagnostics);
  return tokens;
}

}  // namespace pipec::syntax
