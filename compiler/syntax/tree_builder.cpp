#include "compiler/syntax/tree_builder.h"

#include "compiler/syntax/literals.h"
#include "compiler/syntax/operators.h"

namespace pipec::syntax {
namespace {

using ast::Kind;
using ast::Node;
using Rule = antlr4::ParserRuleContext;
using P = grammar::PipeParser;
using NodeList = std::vector<const Node*>;

Span join(Span first, Span last) {
  return {first.file, first.begin, last.end};
}

/// Has one `build` for each rule of the grammar.
class TreeBuilder {
 public:
  TreeBuilder(std::span<const Token> tokens, ast::Arena& arena, Diagnostics& diagnostics)
      : tokens_(tokens), arena_(arena), diagnostics_(diagnostics) {}

  const Node* build(P::StatementContext& rule) {
    const Span span = span_of(rule);
    if (rule.exception) return make(Kind::kError, span, names_declared_at(rule.start->getTokenIndex()));
    if (auto* expression = rule.expression()) return build(*expression);
    if (auto* import = rule.importFile()) return build(*import);
    const std::string doc = doc_above(span);
    if (auto* job = rule.jobParameter()) {
      const NodeList parts = {name(job->NAME()), build(*job->type()), optional(job->expression())};
      return make(Kind::kJobParameter, span, {make(Kind::kParameter, span, parts)}, doc);
    }

    NodeList attribute_nodes;
    for (auto* attribute : rule.ATTRIBUTE()) attribute_nodes.push_back(build_attribute(token(attribute)));
    const Node* attributes = make(Kind::kSequence, span, attribute_nodes);
    if (auto* binding = rule.binding()) {
      return make(
          token(binding->keyword).is("let") ? Kind::kLet : Kind::kVar, span_of(*binding),
          {attributes, build(*binding->pattern()), optional(binding->type()), build(*binding->expression())},
          doc);
    }
    if (auto* record = rule.record()) {
      return make(Kind::kRecord, span_of(*record),
                  {attributes, name(record->NAME()), sequence(*record, record->field())}, doc);
    }
    P::FunctionContext& function = *rule.function();
    auto* generics = function.typeParameters();
    const Span heading =
        join(span_of(function),
             function.type() != nullptr ? span_of(*function.type()) : token(function.CLOSE_PAREN()).span);
    return make(
        Kind::kFunction, span_of(function),
        {attributes, name(function.NAME()),
         generics != nullptr ? sequence(*generics, generics->typeParameter()) : make(Kind::kSequence, span),
         make(Kind::kSequence, heading, all(function.parameter())), optional(function.type()),
         function.block() != nullptr ? build(*function.block()) : optional(function.expression())},
        doc);
  }

 private:
  // Declarations

  /// Of a statement with a syntax error. Two names in a row are another language's way to declare: `val x`.
  NodeList names_declared_at(std::size_t start) {
    const Token& first = tokens_[start];
    const bool takes_pattern = first.is("let") || first.is("var") || first.text == "val";
    const bool declares = takes_pattern || first.is("param") || first.is("fn") || first.is("record") ||
                          (first.kind == TokenKind::kName && tokens_[start + 1].kind == TokenKind::kName);
    if (!declares) return {};
    NodeList names;
    for (const Token& word : tokens_.subspan(start + 1)) {
      if (word.kind == TokenKind::kName) {
        names.push_back(make(Kind::kName, word.span, {}, name_value(word)));
      } else if (!takes_pattern || word.is("=") || word.is(":") || word.kind == TokenKind::kEnd) {
        break;
      }
    }
    return names;
  }

  const Node* build_attribute(const Token& attribute) {
    const std::string_view text = attribute.text.substr(1);
    const std::size_t open = text.find('(');
    if (open == std::string_view::npos) return make(Kind::kAttribute, attribute.span, {}, text);
    const Node* argument =
        make(Kind::kName, attribute.span, {}, text.substr(open + 1, text.size() - open - 2));
    return make(Kind::kAttribute, attribute.span, {argument}, text.substr(0, open));
  }

  const Node* build(P::ImportFileContext& rule) {
    const Node* path = build(*rule.string());
    if (path->kind == Kind::kString) return make(Kind::kImport, path->span, {}, path->text);
    diagnostics_.error(path->span, "the path of an import must be plain text, with no `${}`");
    return make(Kind::kError, path->span, {make(Kind::kWildcard, path->span)});
  }

  const Node* build(P::FieldContext& rule) {
    return make(Kind::kParameter, span_of(rule), {name(rule.NAME()), build(*rule.type()), nullptr});
  }

  const Node* build(P::ParameterContext& rule) {
    const Node* label = make(Kind::kName, span_of(*rule.name()), {}, name_value(token(rule.start)));
    return make(Kind::kParameter, span_of(rule), {label, build(*rule.type()), optional(rule.expression())});
  }

  const Node* build(P::TypeParameterContext& rule) {
    return make(Kind::kTypeParameter, span_of(rule), all(rule.namedType()), name_value(token(rule.NAME())));
  }

  // Types

  const Node* build(P::TypeContext& rule) {
    if (auto* named = rule.namedType()) return build(*named);
    if (auto* tuple = rule.tupleType()) return group(Kind::kTupleType, *tuple, all(tuple->type()));
    NodeList parts = all(rule.functionType()->tupleType()->type());
    parts.push_back(build(*rule.functionType()->type()));
    return make(Kind::kFunctionType, span_of(rule), parts);
  }

  const Node* build(P::NamedTypeContext& rule) {
    return make(Kind::kNamedType, span_of(rule), all(rule.type()), name_value(token(rule.NAME())));
  }

  // Expressions

  const Node* build(P::ExpressionContext& rule) {
    if (auto* lambda = rule.lambda()) return build(*lambda);
    if (auto* jump = rule.jump()) return build(*jump);
    const Node* operation = build(*rule.operation());
    if (rule.assignment == nullptr) return operation;
    return make(Kind::kAssign, span_of(rule), {operation, build(*rule.expression())},
                token(rule.assignment).text);
  }

  const Node* build(P::LambdaContext& rule) {
    const NodeList parameters =
        rule.name() != nullptr ? NodeList{build(*rule.name())} : all(rule.lambdaParameter());
    const Span head =
        rule.name() != nullptr ? span_of(*rule.name()) : join(span_of(rule), token(rule.CLOSE_PAREN()).span);
    return make(Kind::kLambda, span_of(rule),
                {make(Kind::kSequence, head, parameters), build(*rule.expression())});
  }

  const Node* build(P::LambdaParameterContext& rule) {
    const Node* pattern = build(*rule.pattern());
    return rule.type() == nullptr ? pattern
                                  : make(Kind::kTypedPattern, span_of(rule), {pattern, build(*rule.type())});
  }

  const Node* build(P::JumpContext& rule) {
    if (rule.RETURN() != nullptr) return make(Kind::kReturn, span_of(rule), {optional(rule.operation())});
    return make(rule.BREAK() != nullptr ? Kind::kBreak : Kind::kContinue, span_of(rule));
  }

  /// Groups a chain of operands by the precedence of the operators between them.
  const Node* build(P::OperationContext& rule) {
    struct Operand {
      const Node* node;
      Span span;  // With any parentheses.
    };
    std::vector<Operand> operands;
    std::vector<std::string_view> operators;
    const auto reduce = [&] {
      const Operand right = operands.back();
      operands.pop_back();
      Operand& left = operands.back();
      left.span = join(left.span, right.span);
      left.node = make(Kind::kBinary, left.span, {left.node, right.node}, operators.back());
      operators.pop_back();
    };

    for (P::OperationContext* link = &rule; link != nullptr; link = link->operation()) {
      operands.push_back({build(*link->operand()), span_of(*link->operand())});
      if (link->infix == nullptr) break;
      const Token& infix = token(link->infix);
      const Precedence precedence = precedence_of(infix.text);
      if (!operators.empty() && operators.back() == "??" && precedence >= Precedence::kSum) {
        diagnostics_.error(infix.span, "arithmetic after `??` needs parentheses")
            .hint(
                "write `(option ?? 0) + 1` to add to the result, or `option ?? (0 + 1)` to add to the "
                "fallback");
      }
      const auto binds_first = [&](std::string_view earlier) {
        return infix.is("??") ? precedence_of(earlier) > precedence : precedence_of(earlier) >= precedence;
      };
      while (!operators.empty() && binds_first(operators.back())) reduce();
      operators.push_back(infix.text);
      if (auto* jump = link->jump()) operands.push_back({build(*jump), span_of(*jump)});
    }
    while (!operators.empty()) reduce();
    return operands.front().node;
  }

  const Node* build(P::OperandContext& rule) {
    const Span start = span_of(*rule.primary());
    const Node* node = build(*rule.primary());
    for (auto* suffix : rule.suffix()) node = apply(*suffix, node, join(start, span_of(*suffix)));
    for (std::size_t i = rule.prefixes.size(); i-- > 0;) {
      const Token& prefix = token(rule.prefixes[i]);
      const Span span = join(prefix.span, span_of(rule));
      node = prefix.is("-") ? negate(node, span) : make(Kind::kUnary, span, {node}, prefix.text);
    }
    return node;
  }

  /// The sign joins a literal, since the least Int has no positive counterpart.
  const Node* negate(const Node* operand, Span span) {
    const bool is_number = operand->kind == Kind::kInteger || operand->kind == Kind::kFloat;
    if (!is_number || operand->text.starts_with('-')) return make(Kind::kUnary, span, {operand}, "-");
    return make(operand->kind, span, {}, "-" + std::string(operand->text));
  }

  const Node* apply(P::SuffixContext& suffix, const Node* object, Span span) {
    if (suffix.DOT() != nullptr) return make(Kind::kField, span, {object, name(suffix.NAME())});
    if (auto* index = suffix.expression()) return make(Kind::kIndex, span, {object, build(*index)});

    auto* generics = suffix.typeArguments();
    const Node* type_arguments =
        generics != nullptr ? sequence(*generics, generics->type()) : make(Kind::kSequence, span);
    NodeList arguments = all(suffix.argument());
    const bool is_method = object->kind == Kind::kField;
    if (is_method) arguments.insert(arguments.begin(), object->children[0]);
    return make(is_method ? Kind::kMethodCall : Kind::kCall, span,
                {is_method ? object->children[1] : object, type_arguments,
                 make(Kind::kSequence, span_of(suffix), arguments)});
  }

  const Node* build(P::ArgumentContext& rule) {
    const Node* value = build(*rule.expression());
    return rule.LABEL() == nullptr ? value
                                   : make(Kind::kNamedArgument, span_of(rule), {name(rule.LABEL()), value});
  }

  const Node* build(P::PrimaryContext& rule) {
    const Span span = span_of(rule);
    if (auto* word = rule.name()) return build(*word);
    if (auto* literal = rule.literal()) return build(*literal);
    if (auto* tuple = rule.tuple()) return group(Kind::kTuple, rule, all(tuple->expression()));
    if (auto* list = rule.list()) return make(Kind::kList, span, all(list->expression()));
    if (auto* block = rule.block()) return build(*block);
    if (auto* conditional = rule.conditional()) return build(*conditional);
    if (auto* match = rule.selection())
      return make(Kind::kMatch, span, {build(*match->expression()), sequence(rule, match->arm())});
    if (auto* loop = rule.forLoop()) {
      return make(Kind::kFor, span,
                  {build(*loop->pattern()), build(*loop->expression()), build(*loop->block())});
    }
    return make(Kind::kWhile, span,
                {build(*rule.whileLoop()->expression()), build(*rule.whileLoop()->block())});
  }

  const Node* build(P::NameContext& rule) {
    return rule.NAME() != nullptr ? name(rule.NAME()) : make(Kind::kWildcard, span_of(rule));
  }

  const Node* build(P::LiteralContext& rule) {
    if (auto* string = rule.string()) return build(*string);
    const Kind kind = rule.INTEGER() != nullptr ? Kind::kInteger
                      : rule.FLOAT() != nullptr ? Kind::kFloat
                                                : Kind::kBool;
    return make(kind, span_of(rule), {}, token(rule.start).text);
  }

  const Node* build(P::StringContext& rule) {
    const Span span = span_of(rule);
    if (rule.RAW_STRING() != nullptr)
      return make(Kind::kString, span, {}, raw_string_value(token(rule.start)));
    NodeList parts;
    std::string text;
    const auto end_text = [&] {
      if (!text.empty()) parts.push_back(make(Kind::kString, span, {}, std::exchange(text, {})));
    };
    for (auto* part : rule.stringPart()) {
      if (auto* hole = part->expression()) {
        end_text();
        parts.push_back(build(*hole));
      } else {
        append_string_text(token(part->start), text, diagnostics_);
      }
    }
    if (parts.empty()) return make(Kind::kString, span, {}, text);
    end_text();
    return make(Kind::kInterpolation, span, parts);
  }

  const Node* build(P::BlockContext& rule) {
    return make(Kind::kBlock, span_of(rule), all(rule.statement()));
  }

  const Node* build(P::ConditionalContext& rule) {
    return make(Kind::kIf, span_of(rule),
                {build(*rule.expression()), build(*rule.block(0)),
                 rule.conditional() != nullptr ? build(*rule.conditional()) : optional(rule.block(1))});
  }

  const Node* build(P::ArmContext& rule) {
    return make(Kind::kArm, span_of(rule),
                {build(*rule.pattern()), optional(rule.operation()), build(*rule.expression())});
  }

  // Patterns

  const Node* build(P::PatternContext& rule) {
    const Span span = span_of(rule);
    if (auto* literal = rule.literal())
      return rule.MINUS() != nullptr ? negate(build(*literal), span) : build(*literal);
    if (auto* list = rule.listPattern()) return make(Kind::kList, span, all(list->listItem()));
    if (rule.tuplePattern() == nullptr) return build(*rule.name());
    const NodeList parts = all(rule.tuplePattern()->pattern());
    return rule.name() != nullptr ? make(Kind::kCasePattern, span, parts, token(rule.start).text)
                                  : group(Kind::kTuple, rule, parts);
  }

  const Node* build(P::ListItemContext& rule) {
    return rule.pattern() != nullptr ? build(*rule.pattern()) : make(Kind::kRestPattern, span_of(rule));
  }

  // Helpers

  template <typename Context>
  const Node* optional(Context* rule) {
    return rule != nullptr ? build(*rule) : nullptr;
  }

  template <typename Context>
  NodeList all(const std::vector<Context*>& rules) {
    NodeList nodes;
    nodes.reserve(rules.size());
    for (Context* rule : rules) nodes.push_back(build(*rule));
    return nodes;
  }

  template <typename Context>
  const Node* sequence(const Rule& owner, const std::vector<Context*>& rules) {
    return make(Kind::kSequence, span_of(owner), all(rules));
  }

  /// Parentheses around one part only group it.
  const Node* group(Kind kind, const Rule& rule, const NodeList& parts) {
    return parts.size() == 1 ? parts.front() : make(kind, span_of(rule), parts);
  }

  const Node* name(antlr4::tree::TerminalNode* terminal) {
    return make(Kind::kName, token(terminal).span, {}, name_value(token(terminal)));
  }

  const Node* make(Kind kind, Span span, const NodeList& children = {}, std::string_view text = "") {
    const Node* node = arena_.make(kind, span, text, children);
    if (node->height > kMaxTreeHeight) throw TooDeep{span};
    return node;
  }

  const Token& token(const antlr4::Token* parsed) const { return tokens_[parsed->getTokenIndex()]; }
  const Token& token(antlr4::tree::TerminalNode* terminal) const { return token(terminal->getSymbol()); }

  [[nodiscard]] Span span_of(const Rule& rule) const {
    const Span first = token(rule.start).span;
    const bool is_empty = rule.stop == nullptr || rule.stop->getTokenIndex() < rule.start->getTokenIndex();
    return is_empty ? first : join(first, token(rule.stop).span);
  }

  std::span<const Token> tokens_;
  ast::Arena& arena_;
  Diagnostics& diagnostics_;
};

}  // namespace

const Node& build_tree(P::StatementContext& statement, std::span<const Token> tokens, ast::Arena& arena,
                       Diagnostics& diagnostics) {
  return *TreeBuilder(tokens, arena, diagnostics).build(statement);
}

}  // namespace pipec::syntax
