// Settles what would take the parser unbounded lookahead. Each step reads one list of tokens and leaves the
// next.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/syntax/operators.h"
#include "compiler/syntax/tokens.h"

namespace pipec::syntax {
namespace {

using Tokens = std::vector<Token>;

constexpr std::size_t kMaxBracketDepth = 200;

/// A token that takes no room in the source.
Token marker(TokenKind kind, const SourceFile* file, std::uint32_t offset, std::uint32_t depth) {
  return {.kind = kind, .depth = depth, .span = {file, offset, offset}};
}

/// Leaves at most one line end between two other tokens. A comment that spans lines counts as one.
Tokens drop_comments(const Tokens& tokens) {
  Tokens result;
  result.reserve(tokens.size());
  for (const Token& token : tokens) {
    if (!token.is_blank()) {
      result.push_back(token);
    } else if (token.text.contains('\n') && !result.empty() && !result.back().is_blank()) {
      result.push_back(marker(TokenKind::kLineEnd, token.span.file, result.back().span.end, 0));
    }
  }
  return result;
}

std::string_view closer_of(const Token& opener) {
  return opener.is("(") ? ")" : opener.is("[") ? "]" : "}";
}

/// Sets each token's depth. Only the first fault is reported, since it puts the later brackets in doubt.
class BracketPairer {
 public:
  explicit BracketPairer(Diagnostics& diagnostics)
      : diagnostics_(diagnostics), earlier_errors_(diagnostics.size()) {}

  Tokens run(const Tokens& tokens) {
    result_.reserve(tokens.size());
    for (const Token& token : tokens) {
      if (token.closes()) {
        close(token);
      } else if (token.opens() && open_.size() == kMaxBracketDepth) {
        diagnostics_.error(token.span, fmt::format("brackets are nested more than {} deep", kMaxBracketDepth))
            .hint("name some of the inner parts with `let`");
        return {};
      } else {
        append(token);
        if (token.opens()) open_.push_back(token);
      }
    }
    while (!open_.empty()) supply_closer(nullptr);
    return std::move(result_);
  }

 private:
  void append(Token token) {
    token.depth = open_.size();
    result_.push_back(token);
  }

  void close(const Token& closer) {
    const auto is_closed = [&](const Token& opener) { return closer_of(opener) == closer.text; };
    if (std::ranges::none_of(open_, is_closed)) {
      if (!is_first_fault()) return;
      Diagnostic& error =
          diagnostics_.error(closer.span, fmt::format("this `{}` closes nothing", closer.text));
      if (!open_.empty())
        error.note(open_.back().span,
                   fmt::format("this is still open, and needs `{}`", closer_of(open_.back())));
      return;
    }
    while (!is_closed(open_.back())) supply_closer(&closer);
    open_.pop_back();
    append(closer);
  }

  void supply_closer(const Token* found) {
    const Token opener = open_.back();
    open_.pop_back();
    if (is_first_fault()) {
      Diagnostic& error =
          diagnostics_.error(opener.span, fmt::format("this `{}` is never closed", opener.text));
      if (found != nullptr)
        error.note(found->span, fmt::format("expected `{}` before this", closer_of(opener)));
    }
    Token closer = marker(TokenKind::kSymbol, opener.span.file, result_.back().span.end, 0);
    closer.text = closer_of(opener);
    append(closer);
  }

  [[nodiscard]] bool is_first_fault() const { return diagnostics_.size() == earlier_errors_; }

  Diagnostics& diagnostics_;
  std::size_t earlier_errors_;
  Tokens open_;
  Tokens result_;
};

/// Makes a kEnd of each `;` and line end that parts two statements, and drops the others, and trailing
/// commas.
Tokens settle_separators(const Tokens& tokens) {
  Tokens ended;
  ended.reserve(tokens.size() + 1);
  std::vector<bool> holds_statements = {true};
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Token token = tokens[i];
    if (token.opens()) holds_statements.push_back(token.is("{"));
    if (token.closes()) holds_statements.pop_back();
    if (token.kind == TokenKind::kLineEnd) {
      if (!holds_statements.back() || ended.empty() || continues_after(ended.back())) continue;
      if (i + 1 < tokens.size() && continues_before(tokens[i + 1])) continue;
      token.kind = TokenKind::kEnd;
    }
    if (token.is(";")) token.kind = TokenKind::kEnd;
    const bool ends_nothing = ended.empty() || ended.back().kind == TokenKind::kEnd || ended.back().is("{");
    if (token.kind == TokenKind::kEnd && ends_nothing) continue;
    if (token.closes() && (ended.back().kind == TokenKind::kEnd ||
                           (ended.back().is(",") && !ended[ended.size() - 2].opens()))) {
      ended.pop_back();
    }
    ended.push_back(token);
  }
  if (!ended.empty() && ended.back().kind == TokenKind::kEnd) ended.pop_back();
  return ended;
}

/// For each token, the one after it; for an opening bracket, the one after its partner.
std::vector<std::size_t> find_successors(const Tokens& tokens) {
  std::vector<std::size_t> successors(tokens.size());
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    successors[i] = i + 1;
    if (tokens[i].opens()) open.push_back(i);
    if (tokens[i].closes()) {
      successors[open.back()] = i + 1;
      open.pop_back();
    }
  }
  return successors;
}

/// Follows the tokens to tell the `=>` of a `match` arm from that of a lambda.
class ArmTracker {
 public:
  /// Whether the next `=>` at this depth ends an arm's pattern and guard.
  [[nodiscard]] bool in_arm_head() const { return levels_.back().in_arm_head; }

  void step(const Token& token, bool follows_operand) {
    Level& level = levels_.back();
    if (token.opens()) {
      bool holds_arms = false;
      if (token.is("{") && follows_operand && !level.awaiting_brace.empty()) {
        holds_arms = level.awaiting_brace.back() == "match";
        level.awaiting_brace.pop_back();
      }
      levels_.push_back({.holds_arms = holds_arms, .in_arm_head = holds_arms});
    } else if (token.closes()) {
      levels_.pop_back();
    } else if (token.is("match") || token.is("for") || token.is("while") ||
               (token.is("if") && !follows_operand)) {
      level.awaiting_brace.push_back(token.text);
    } else if (token.is("=>")) {
      level.in_arm_head = false;
    } else if (token.is(",") || token.kind == TokenKind::kEnd) {
      level.in_arm_head = level.holds_arms;
      level.awaiting_brace.clear();
    }
  }

 private:
  struct Level {
    bool holds_arms = false;
    bool in_arm_head = false;
    std::vector<std::string_view> awaiting_brace;  // Keywords whose `{` has not come yet.
  };
  std::vector<Level> levels_{1};
};

/// Marks lambdas, labels and type arguments. The tokens end with kEndOfFile.
Tokens mark_constructs(const Tokens& tokens) {
  const std::vector<std::size_t> successors = find_successors(tokens);
  ArmTracker arms;
  Tokens marked;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    Token token = tokens[i];
    const Token& previous = i > 0 ? tokens[i - 1] : tokens.back();
    const Token& successor = tokens[successors[i]];
    const bool is_name = token.kind == TokenKind::kName;
    const bool starts_parameters =
        (is_name || token.is("_") || token.is("(")) && !previous.ends_operand() && !previous.is(".");
    if (starts_parameters && successor.is("=>") && !arms.in_arm_head()) {
      marked.push_back(marker(TokenKind::kArrowAhead, token.span.file, token.span.begin, token.depth));
    }
    arms.step(token, previous.ends_operand());
    if (is_name && successor.is("=") && (previous.is("(") || previous.is(",")))
      token.kind = TokenKind::kLabel;
    if (token.is("[") && previous.kind == TokenKind::kName && successor.is("("))
      token.kind = TokenKind::kTypeBracket;
    marked.push_back(token);
  }
  marked.push_back(tokens.back());
  return marked;
}

}  // namespace

void rename_keyword_fields(Tokens& tokens) {
  const Token* previous = nullptr;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Token& token = tokens[i];
    if (token.is_blank()) continue;
    if (token.kind == TokenKind::kKeyword && previous != nullptr) {
      const auto next_is = [&](std::string_view symbol) {
        return i + 1 < tokens.size() && tokens[i + 1].is(symbol);
      };
      const bool is_label = next_is("=") && (previous->is("(") || previous->is(","));
      if (previous->is(".") || is_label || next_is(":")) token.kind = TokenKind::kName;
    }
    previous = &token;
  }
}

bool continues_after(const Token& token) {
  if (token.kind == TokenKind::kAttribute) return true;
  return token.kind == TokenKind::kSymbol &&
         (precedence_of(token.text) != Precedence::kNone || is_assignment(token.text) || token.is("=>") ||
          token.is(",") || token.is("."));
}

bool continues_before(const Token& token) {
  return token.is(".") || token.is("&&") || token.is("||") || token.is("??") || token.is("else");
}

Tokens run_token_pass(const SourceFile& file, Tokens tokens, Diagnostics& diagnostics) {
  rename_keyword_fields(tokens);
  tokens = drop_comments(tokens);
  tokens = BracketPairer(diagnostics).run(tokens);
  tokens = settle_separators(tokens);
  tokens.push_back(marker(TokenKind::kEndOfFile, &file, tokens.empty() ? 0 : tokens.back().span.end, 0));
  return mark_constructs(tokens);
}

}  // namespace pipec::syntax
