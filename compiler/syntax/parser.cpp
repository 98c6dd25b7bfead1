#include "compiler/syntax/parser.h"

#include <fmt/format.h>

#include "compiler/syntax/syntax_errors.h"
#include "compiler/syntax/tree_builder.h"

namespace pipec::syntax {
namespace {

using P = grammar::PipeParser;

std::size_t parser_type(const Token& token) {
  switch (token.kind) {
    case TokenKind::kName:
      return P::NAME;
    case TokenKind::kEnd:
      return P::END;
    case TokenKind::kLabel:
      return P::LABEL;
    case TokenKind::kArrowAhead:
      return P::ARROW_AHEAD;
    case TokenKind::kTypeBracket:
      return P::TYPE_BRACKET;
    case TokenKind::kEndOfFile:
      return antlr4::Token::EOF;
    default:
      // The token pass may have supplied a closing bracket, which the lexer never saw.
      return token.is(")")   ? P::CLOSE_PAREN
             : token.is("]") ? P::CLOSE_BRACKET
             : token.is("}") ? P::CLOSE_BRACE
                             : token.lexer_type;
  }
}

/// What the parser wanted when it failed, in plain words.
std::string_view describe_expected(const antlr4::misc::IntervalSet& expected, std::size_t rule) {
  const auto wants = [&](std::size_t type) { return expected.contains(type); };
  if (wants(P::INTEGER)) return wants(P::MATCH) ? "an expression" : "a pattern";
  if (rule == P::RuleType || (rule == P::RuleTupleType && wants(P::OPEN_PAREN))) return "a type";
  if (wants(P::NAME)) return "a name";
  if (wants(P::FN)) return "`fn`, `record` or `let`";
  if (wants(P::OPEN_STRING)) return "a path in quotes";
  if (wants(P::OPEN_BRACE)) return "`{`";
  if (wants(P::OPEN_PAREN)) return "`(`";
  if (wants(P::CLOSE_PAREN)) return "`,` or `)`";
  if (wants(P::CLOSE_BRACKET)) return rule == P::RuleSuffix ? "`]`" : "`,` or `]`";
  if (wants(P::CLOSE_BRACE)) return rule == P::RuleStringPart ? "`}`" : "`,`, a line end or `}`";
  if (wants(P::COLON)) return "`:` and a type";
  if (wants(P::ASSIGN)) return "`=` and a value";
  if (wants(P::ARROW)) return "`=>`";
  if (wants(P::IN)) return "`in`";
  return "the end of the string";
}

/// Reports one error for a statement, and goes on with the next.
class StatementRecovery : public antlr4::DefaultErrorStrategy {
 public:
  StatementRecovery(std::span<const Token> tokens, Diagnostics& diagnostics)
      : tokens_(tokens), diagnostics_(diagnostics) {}

  void sync(antlr4::Parser* /*parser*/) override {}

  antlr4::Token* recoverInline(antlr4::Parser* parser) override {
    throw antlr4::InputMismatchException(parser);
  }

  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& /*error*/) override {
    if (std::exchange(is_unwinding_, true)) return;
    report_unexpected(tokens_, position(*parser),
                      describe_expected(parser->getExpectedTokens(), parser->getContext()->getRuleIndex()),
                      diagnostics_);
  }

  void recover(antlr4::Parser* parser, std::exception_ptr error) override {
    if (parser->getContext()->getRuleIndex() != P::RuleStatement) std::rethrow_exception(error);
    is_unwinding_ = false;
    skip_rest(*parser);
  }

  /// Called at the end of each statement's rule, where only a separator may follow.
  void finish_statement(antlr4::Parser& parser) {
    if (at_statement_end(parser)) return;
    report_unexpected(tokens_, position(parser), "the end of the statement", diagnostics_);
    parser.getContext()->exception = std::make_exception_ptr(antlr4::InputMismatchException(&parser));
    skip_rest(parser);
  }

 private:
  static std::size_t position(antlr4::Parser& parser) { return parser.getCurrentToken()->getTokenIndex(); }

  bool at_statement_end(antlr4::Parser& parser) const {
    const std::uint32_t depth = tokens_[parser.getContext()->start->getTokenIndex()].depth;
    const Token& token = tokens_[position(parser)];
    return token.kind == TokenKind::kEndOfFile || token.depth < depth ||
           (token.kind == TokenKind::kEnd && token.depth == depth);
  }

  void skip_rest(antlr4::Parser& parser) const {
    while (!at_statement_end(parser)) parser.getTokenStream()->consume();
  }

  std::span<const Token> tokens_;
  Diagnostics& diagnostics_;
  bool is_unwinding_ = false;
};

/// Bounds the parser's recursion, and has each statement's end checked.
class RuleWatcher : public antlr4::tree::ParseTreeListener {
 public:
  RuleWatcher(antlr4::Parser& parser, StatementRecovery& recovery, std::span<const Token> tokens)
      : parser_(parser), recovery_(recovery), tokens_(tokens) {}

  void enterEveryRule(antlr4::ParserRuleContext* rule) override {
    if (++depth_ > 2 * kMaxTreeHeight) throw TooDeep{tokens_[rule->start->getTokenIndex()].span};
  }

  void exitEveryRule(antlr4::ParserRuleContext* rule) override {
    --depth_;
    if (rule->getRuleIndex() == P::RuleStatement && std::uncaught_exceptions() == 0)
      recovery_.finish_statement(parser_);
  }

  void visitTerminal(antlr4::tree::TerminalNode* /*node*/) override {}
  void visitErrorNode(antlr4::tree::ErrorNode* /*node*/) override {}

 private:
  antlr4::Parser& parser_;
  StatementRecovery& recovery_;
  std::span<const Token> tokens_;
  std::uint32_t depth_ = 0;
};

std::vector<const ast::Node*> parse_statements(std::span<const Token> tokens, ast::Arena& arena,
                                               Diagnostics& diagnostics) {
  std::vector<std::unique_ptr<antlr4::Token>> parser_tokens;
  parser_tokens.reserve(tokens.size());
  for (const Token& token : tokens)
    parser_tokens.push_back(std::make_unique<antlr4::CommonToken>(parser_type(token)));
  antlr4::ListTokenSource source(std::move(parser_tokens));
  antlr4::CommonTokenStream stream(&source);

  P parser(&stream);
  const auto recovery = std::make_shared<StatementRecovery>(tokens, diagnostics);
  RuleWatcher watcher(parser, *recovery, tokens);
  parser.removeErrorListeners();
  parser.setErrorHandler(recovery);
  parser.addParseListener(&watcher);
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);

  std::vector<const ast::Node*> statements;
  while (stream.LA(1) != antlr4::Token::EOF) {
    statements.push_back(&build_tree(*parser.statement(), tokens, arena, diagnostics));
    parser.getTreeTracker().reset();
    if (stream.LA(1) == P::END) stream.consume();
  }
  return statements;
}

}  // namespace

const ast::Node& parse(const SourceFile& file, ast::Arena& arena, Diagnostics& diagnostics) {
  const auto make = [&](ast::Kind kind, const std::vector<const ast::Node*>& children) {
    return arena.make(kind, {&file}, "", children);
  };
  // When the statements cannot be told apart, the file may declare anything.
  const auto in_doubt = [&](std::vector<const ast::Node*> statements) -> const ast::Node& {
    statements.insert(statements.begin(), make(ast::Kind::kError, {make(ast::Kind::kWildcard, {})}));
    return *make(ast::Kind::kFile, statements);
  };

  const std::size_t earlier_errors = diagnostics.size();
  std::vector<Token> tokens = lex(file, diagnostics);
  if (diagnostics.size() > earlier_errors) return in_doubt({});
  tokens = run_token_pass(file, std::move(tokens), diagnostics);
  try {
    if (diagnostics.size() == earlier_errors)
      return *make(ast::Kind::kFile, parse_statements(tokens, arena, diagnostics));
    // What follows from unpaired brackets is not worth reading, but an editor can still use the tree.
    Diagnostics consequences;
    return in_doubt(parse_statements(tokens, arena, consequences));
  } catch (const TooDeep& excess) {
    diagnostics.error(excess.span, "this expression is too long or too deeply nested")
        .hint("name some of its parts with `let`");
    return in_doubt({});
  }
}

}  // namespace pipec::syntax
