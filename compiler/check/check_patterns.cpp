// Patterns, and the names that they bind.
#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "compiler/check/checker.h"
#include "compiler/check/describe.h"
#include "compiler/check/exhaustiveness.h"

namespace pipec::check {

using ast::Kind;

/// With `must_match` the pattern stands alone, as in `let`, so it has to fit every value.
const Pattern* Checker::check_pattern(const Node& node, const Type* type, bool must_match) {
  const std::size_t first_local = here_.locals.size();
  const std::size_t earlier_errors = diagnostics_.size();
  const Pattern* pattern = check_subpattern(node, type);
  reject_repeated_names(first_local);
  if (must_match && diagnostics_.size() == earlier_errors && !holds(type, TypeKind::kError))
    require_coverage({pattern}, node.span, false);
  return pattern;
}

void Checker::reject_repeated_names(std::size_t first_local) {
  if (here_.locals.size() < first_local + 2) return;
  std::unordered_set<std::string_view> names;
  for (const Local& local : std::span(here_.locals).subspan(first_local)) {
    if (!names.insert(local.name).second)
      error(local.binding->span, fmt::format("`{}` is bound twice", local.name));
  }
}

const Pattern* Checker::check_subpattern(const Node& node, const Type* type) {
  const auto fresh = [&] { return types_.fresh(blamed(node.span)); };
  switch (node.kind) {
    case Kind::kName:
      if (node.text != "None") return bind_name(node, type);
      return check_parts(node, Pattern::Kind::kNone, types_.make(TypeKind::kOption, {fresh()}), type);
    case Kind::kTuple: {
      if (node.children.empty())
        return check_parts(node, Pattern::Kind::kIgnore, plain(TypeKind::kUnit), type);
      Types parts(node.children.size());
      std::ranges::generate(parts, fresh);
      return check_parts(node, Pattern::Kind::kTuple, types_.make(TypeKind::kTuple, std::move(parts)), type);
    }
    case Kind::kList:
      return check_parts(node, Pattern::Kind::kList, types_.make(TypeKind::kList, {fresh()}), type);
    case Kind::kCasePattern:
      if (node.text == "Some" && node.children.size() == 1) {
        return check_parts(node, Pattern::Kind::kSome, types_.make(TypeKind::kOption, {fresh()}), type);
      }
      error(node.span, node.text == "Some" ? "`Some` holds one value"
                                           : fmt::format("`{}(...)` is not a pattern", node.text))
          .hint(node.text == "Some" ? "a tuple in it has parentheses of its own: `Some((a, b))`"
                                    : "bind a record to a name and read its fields, with a guard if need be");
      for (const Node* part : node.children) check_subpattern(*part, plain(TypeKind::kError));
      break;
    case Kind::kTypedPattern: {
      const auto [pattern, annotation] = node.parts<2>();
      const Type* declared = resolve_type(*annotation, true);
      if (!could_match(type, declared) || !types_.unify(type, declared)) {
        error(annotation->span,
              fmt::format("this parameter is given `{}`, not `{}`", describe(type), describe(declared)));
      }
      return check_subpattern(*pattern, declared);
    }
    case Kind::kInteger:
    case Kind::kFloat:
    case Kind::kBool:
    case Kind::kString:
      return &patterns_.emplace_back(
          Pattern{.kind = Pattern::Kind::kLiteral,
                  .type = type,
                  .span = blamed(node.span),
                  .literal = check(node, {type, ", like the value that is matched"})});
    case Kind::kWildcard:
      break;
    default:
      error(node.span, "this is not a pattern")
          .hint("bind a name, and compare it in a guard: `x if x == ... =>`");
  }
  return &patterns_.emplace_back(Pattern::Kind::kIgnore, type, blamed(node.span));
}

/// `shape` is the type of all that the pattern could match, with a variable for each part.
const Pattern* Checker::check_parts(const Node& node, Pattern::Kind kind, const Type* shape,
                                    const Type* type) {
  if (!types_.unify(shape, type)) {
    error(node.span,
          fmt::format("this pattern is for `{}`, but the value is `{}`", describe(shape), describe(type)));
    types_.unify(shape, plain(TypeKind::kError));
  }
  Pattern pattern{kind, type, blamed(node.span)};
  for (const Node* part : node.children) {
    if (part->kind == Kind::kRestPattern) {
      if (part != node.children.back()) error(part->span, "`..` can stand only at the end of a List pattern");
      pattern.has_rest = true;
    } else {
      pattern.parts.push_back(
          check_subpattern(*part, shape->parts[kind == Pattern::Kind::kTuple ? pattern.parts.size() : 0]));
    }
  }
  return &patterns_.emplace_back(std::move(pattern));
}

const Pattern* Checker::bind_name(const Node& node, const Type* type) {
  const auto top_level = top_level_bindings_.find(&node);
  Binding& binding =
      top_level != top_level_bindings_.end() ? *top_level->second : new_binding(node.text, type, node.span);
  binding.type = type;
  here_.locals.push_back({node.text, &binding, type});
  note_variable(node.span, binding, type);
  return &patterns_.emplace_back(Pattern::Kind::kBind, type, blamed(node.span), &binding);
}

Binding& Checker::new_binding(std::string_view name, const Type* type, Span span) {
  return bindings_.emplace_back(typed::Variable{std::string(name), type, blamed(span)}, here_.lambda_depth);
}

void Checker::require_coverage(const std::vector<const Pattern*>& patterns, Span span, bool is_match) {
  const Coverage coverage = find_coverage(patterns);
  if (coverage.verdict == Coverage::Verdict::kComplete) return;
  if (coverage.verdict == Coverage::Verdict::kTooComplex) {
    error(span, "these patterns are too intricate to check").hint("end them with `_ => ...`");
  } else if (is_match) {
    error(span, coverage.missing == "_" ? "this `match` does not cover every value"
                                        : fmt::format("this `match` does not cover `{}`", coverage.missing))
        .hint(fmt::format("add an arm `{} => ...`; an arm with a guard covers nothing for certain",
                          coverage.missing));
  } else {
    error(span, coverage.missing == "_" ? "this pattern does not fit every value"
                                        : fmt::format("this pattern does not fit `{}`", coverage.missing))
        .hint("use `match`, with an arm for the other values");
  }
}

}  // namespace pipec::check
