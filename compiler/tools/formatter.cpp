#include "compiler/tools/formatter.h"

#include <algorithm>

#include "compiler/syntax/parser.h"
#include "compiler/syntax/tokens.h"

namespace pipec {
namespace {

using syntax::Token;
using syntax::TokenKind;

constexpr std::size_t kIndentWidth = 2;

struct Line {
  std::vector<Token> tokens;
  bool follows_gap = false;

  /// Null in a line of comments.
  [[nodiscard]] const Token* first_code() const {
    const auto found =
        std::ranges::find_if(tokens, [](const Token& token) { return token.kind != TokenKind::kComment; });
    return found != tokens.end() ? &*found : nullptr;
  }
};

/// The lines that are not empty. A string becomes one token, so that its `${}` stay as they were written.
std::vector<Line> split_lines(const std::vector<Token>& tokens) {
  std::vector<Line> lines(1);
  int open_strings = 0;
  for (const Token& token : tokens) {
    Line& line = lines.back();
    if (open_strings > 0) {
      Token& string = line.tokens.back();
      string.span.end = token.span.end;
      string.text = text_of(string.span);
      string.kind = TokenKind::kCloseString;
    } else if (token.kind != TokenKind::kLineEnd) {
      line.tokens.push_back(token);
    } else if (line.tokens.empty()) {
      line.follows_gap = true;
    } else {
      lines.emplace_back();
    }
    if (token.kind == TokenKind::kOpenString) ++open_strings;
    if (token.kind == TokenKind::kCloseString) --open_strings;
  }
  if (lines.back().tokens.empty()) lines.pop_back();
  return lines;
}

bool needs_space(const Token& left, bool left_is_prefix, const Token& right) {
  if (right.kind == TokenKind::kComment)
    return right.text.starts_with("//") || !(left.is("(") || left.is("["));
  if (right.is(")") || right.is("]") || right.is(",") || right.is(";") || right.is(":") || right.is("."))
    return false;
  if (left.is(",") || left.kind == TokenKind::kComment) return true;
  if (left_is_prefix || left.is("(") || left.is("[") || left.is(".") || left.is("..") || right.is(".."))
    return false;
  if (right.is("(") || right.is("[")) return !left.ends_operand();
  return !(left.is("{") && right.is("}"));
}

class Formatter {
 public:
  std::string run(const std::vector<Line>& lines) {
    std::vector<const Token*> next_code(lines.size() + 1);
    for (std::size_t i = lines.size(); i-- > 0;) {
      next_code[i] = lines[i].first_code() != nullptr ? lines[i].first_code() : next_code[i + 1];
    }
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const bool is_at_edge =
          i == 0 || lines[i - 1].tokens.back().opens() || lines[i].tokens.front().closes();
      if (lines[i].follows_gap && !is_at_edge) text_ += '\n';
      write_line(lines[i], next_code[i]);
    }
    return std::move(text_);
  }

 private:
  /// The inside of a bracket, or the file.
  struct Level {
    bool holds_statements = true;
    std::size_t outer = 0;    // The indent of its closing bracket.
    std::size_t inner = 0;    // That of each of its items.
    std::size_t item = 0;     // That of the line on which the current item starts.
    std::size_t hanging = 0;  // The steps that the current item has taken by ending lines in `=` or `=>`.
    std::vector<std::size_t> heads;  // The indents of keywords whose `{` is still to come.
    std::size_t else_indent = 0;

    void end_item() {
      hanging = 0;
      heads.clear();
    }
  };

  [[nodiscard]] bool is_continued(const Token* next) const {
    if (previous_ == nullptr || next == nullptr || next->closes()) return false;
    if (previous_->opens() || previous_->is(",") || previous_->is(";") ||
        previous_->kind == TokenKind::kAttribute)
      return false;
    return !levels_.back().holds_statements || continues_after(*previous_) || continues_before(*next);
  }

  /// A line of comments is indented as the code after it, whose first token is `next`.
  std::size_t indent_for(const Line& line, const Token* next) {
    Level& level = levels_.back();
    if (!is_continued(next)) {
      level.end_item();
      level.item = level.inner;
      return line.tokens.front().closes() ? level.outer : level.inner;
    }
    if (next->is("else")) return level.else_indent;
    const std::size_t indent = level.item + level.hanging + 1;
    if (line.first_code() != nullptr && (previous_->is("=") || previous_->is("=>"))) ++level.hanging;
    return indent;
  }

  void write_line(const Line& line, const Token* next) {
    bool follows_operand = is_continued(next) && previous_->ends_operand();
    indent_ = indent_for(line, next);
    text_.append(kIndentWidth * indent_, ' ');
    bool follows_prefix = false;
    for (const Token& token : line.tokens) {
      if (&token != line.tokens.data() && needs_space(*(&token - 1), follows_prefix, token)) text_ += ' ';
      if (token.kind == TokenKind::kComment) {
        text_ += token.text.substr(0, token.text.find_last_not_of(" \t") + 1);
        if (token.text.contains('\n') && levels_.back().holds_statements) follows_operand = false;
        continue;
      }
      text_ += token.text;
      track(token, follows_operand, &token == next);
      follows_prefix = token.is("!") || (token.is("-") && !follows_operand);
      follows_operand = token.ends_operand();
      previous_ = &token;
    }
    text_ += '\n';
  }

  void track(const Token& token, bool follows_operand, bool starts_line) {
    Level& level = levels_.back();
    if (token.opens()) {
      // A body is indented from its keyword, however many lines the condition took.
      if (token.is("{") && follows_operand && !level.heads.empty()) {
        indent_ = level.heads.back();
        level.heads.pop_back();
      }
      levels_.push_back(
          {.holds_statements = token.is("{"), .outer = indent_, .inner = indent_ + 1, .item = indent_});
    } else if (token.closes()) {
      indent_ = level.outer;
      levels_.pop_back();
      if (starts_line) levels_.back().else_indent = indent_;
    } else if (token.is(",") || token.is(";")) {
      level.end_item();
    } else if (token.is("if") || token.is("while") || token.is("for") || token.is("match")) {
      if (!follows_operand) level.heads.push_back(indent_);  // After an operand, `if` starts a guard.
      if (token.is("if") && (previous_ == nullptr || !previous_->is("else")))
        level.else_indent = indent_ + (starts_line ? 0 : 1);
    }
  }

  std::vector<Level> levels_{1};
  const Token* previous_ = nullptr;  // Comments aside.
  std::size_t indent_ = 0;           // From which a bracket that opens now is indented.
  std::string text_;
};

}  // namespace

std::expected<std::string, std::vector<Diagnostic>> format_source(const SourceFile& file) {
  Diagnostics diagnostics;
  ast::Arena arena;
  syntax::parse(file, arena, diagnostics);
  if (!diagnostics.empty()) return std::unexpected(diagnostics.sorted());
  std::vector<Token> tokens = syntax::lex(file, diagnostics);
  syntax::rename_keyword_fields(tokens);
  return Formatter().run(split_lines(tokens));
}

}  // namespace pipec
