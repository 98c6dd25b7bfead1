#include "compiler/syntax/entry.h"

#include "compiler/syntax/tokens.h"

namespace pipec::syntax {
namespace {

/// Of the things that can be left open, a comment and a raw string may span lines.
bool may_close_later(Span opener) {
  return text_of(opener) == "/*" || (text_of(opener).starts_with('r') && text_of(opener).ends_with('"'));
}

}  // namespace

void Entry::add(std::string_view line) {
  text_ += line;
  const SourceFile rest = make_source("", std::string_view(text_).substr(lexed_));
  Diagnostics diagnostics;
  const std::vector<Token> tokens = lex(rest, diagnostics);
  if (!diagnostics.empty() && may_close_later(diagnostics.sorted().front().span)) return;

  lexed_ = text_.size();
  for (const Token& token : tokens) {
    open_brackets_ += token.opens() ? 1 : token.closes() ? -1 : 0;
    if (!token.is_blank()) goes_on_ = continues_after(token);
  }
  if (!diagnostics.empty()) {  // No further line can mend it.
    open_brackets_ = 0;
    goes_on_ = false;
  }
}

bool Entry::is_unfinished() const {
  return lexed_ < text_.size() || open_brackets_ > 0 || goes_on_;
}

bool continues_statement(std::string_view line) {
  const SourceFile file = make_source("", line);
  Diagnostics ignored;
  const std::vector<Token> tokens = lex(file, ignored);
  return !tokens.empty() && continues_before(tokens.front());
}

}  // namespace pipec::syntax
