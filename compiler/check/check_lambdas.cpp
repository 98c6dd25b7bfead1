// Function values. Each is a lambda whose parameters are exactly those of its type: a `fn` that is passed by
// name, or a function that is to take a tuple apart, is wrapped in one.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/check/checker.h"
#include "compiler/check/describe.h"
#include "compiler/support/spelling.h"

namespace pipec::check {
namespace {

using ast::Kind;

std::size_t arity_of(const Type* function) {
  return function->parts.size() - 1;
}

/// The tuple that is the function's one parameter, if it is so.
const Type* sole_tuple(const Type* function) {
  return arity_of(function) == 1 && function->parts[0]->kind == TypeKind::kTuple ? function->parts[0]
                                                                                 : nullptr;
}

bool takes(const Callable& callable, std::span<const Type* const> arguments) {
  const auto& parameters = callable.parameters;
  if (arguments.size() > parameters.size()) return false;
  const auto is_optional = [](const Callable::Parameter& parameter) {
    return parameter.default_value != nullptr;
  };
  return std::ranges::all_of(std::span(parameters).subspan(arguments.size()), is_optional) &&
         (arguments.empty() || could_match(parameters[0].type, arguments[0], callable.generics));
}

}  // namespace

const Expr* Checker::make_lambda(const Type* type, Span span, const std::function<typed::Lambda()>& build) {
  Region& region = regions_.emplace_back();
  here_.region->edges.push_back({Region::Edge::Kind::kNested, &region, blamed(span)});
  Region* outer = std::exchange(here_.region, &region);
  ++here_.lambda_depth;
  const Scope scope(*this);
  const Expr* lambda = make(type, span, build());
  --here_.lambda_depth;
  here_.region = outer;
  lambda_regions_[lambda] = &region;
  return lambda;
}

/// Marks the locals from `first_local` on as the current lambda's parameters.
void Checker::adopt_parameters(std::size_t first_local, const std::vector<const Pattern*>& patterns) {
  reject_repeated_names(first_local);
  for (const Local& local : std::span(here_.locals).subspan(first_local)) {
    local.binding->is_parameter = true;
    if (local.type->kind == TypeKind::kFunction)
      local.binding->function = &regions_.emplace_back(Region{.is_parameter = true});
  }
  for (const Pattern* pattern : patterns) {
    here_.region->parameters.push_back(
        pattern->variable != nullptr ? static_cast<const Binding*>(pattern->variable)->function : nullptr);
  }
}

/// The lambda's own idea of its type, for when its surroundings have none.
const Type* Checker::written_type(const Node& lambda) {
  Types parts;
  for (const Node* parameter : lambda.children[0]->children) {
    parts.push_back(parameter->kind == Kind::kTypedPattern
                        ? resolve_type(*parameter->children[1], true)
                        : types_.fresh(blamed(parameter->span), Origin::kLambdaParameter));
    if (parameter->kind != Kind::kTypedPattern) foresee(parts.back(), parameter->span);
  }
  parts.push_back(types_.fresh(blamed(lambda.span)));
  return types_.make(TypeKind::kFunction, std::move(parts));
}

const Expr* Checker::check_lambda(const Node& node, const Expectation& expected) {
  const auto [parameters, body] = node.parts<2>();
  const std::size_t count = parameters->children.size();
  const Type* type = expected.wants_function() ? expected.type : written_type(node);
  if (expected.type != nullptr && expected.type->kind == TypeKind::kError) types_.unify(type, expected.type);

  Types given(type->parts.begin(), type->parts.end() - 1);
  bool spreads = false;
  if (given.size() == 1 && count > 1) {
    Types parts(count);
    std::ranges::generate(parts,
                          [&] { return types_.fresh(blamed(parameters->span), Origin::kLambdaParameter); });
    spreads = types_.unify(given[0], types_.make(TypeKind::kTuple, parts));
    if (spreads) given = parts;
  }
  if (given.size() != count) {
    error(parameters->span, fmt::format("this lambda has {}, but `{}` is expected",
                                        counted(count, "parameter"), describe(type)))
        .hint(count == 1 && given.size() == 2 ? "give it two, as in `(a, b) => ...`" : "");
    given.assign(count, plain(TypeKind::kError));
    types_.unify(type, plain(TypeKind::kError));
  }

  return make_lambda(type, node.span, [&] {
    const std::size_t first_local = here_.locals.size();
    std::vector<const Pattern*> patterns;
    for (const Node* parameter : parameters->children)
      patterns.push_back(check_pattern(*parameter, given[patterns.size()], true));
    if (spreads) {
      patterns = {&patterns_.emplace_back(Pattern{.kind = Pattern::Kind::kTuple,
                                                  .type = type->parts[0],
                                                  .span = blamed(parameters->span),
                                                  .parts = patterns})};
    }
    adopt_parameters(first_local, patterns);
    return typed::Lambda{patterns,
                         check_function_body(*body, {type->parts.back(), " as the result of this lambda"})};
  });
}

/// A lambda of `type` that hands its parameters, or with `spreads` the parts of its one tuple, to `body`.
const Expr* Checker::forwarding_lambda(const Type* type, bool spreads, Span span,
                                       const std::function<const Expr*(std::vector<const Expr*>)>& body) {
  return make_lambda(type, span, [&] {
    const std::size_t first_local = here_.locals.size();
    std::vector<const Pattern*> patterns;
    for (const Type* part :
         spreads ? std::span(type->parts[0]->parts) : std::span(type->parts).first(arity_of(type))) {
      Binding& binding = new_binding(fmt::format("_{}", patterns.size() + 1), part, span);
      here_.locals.push_back({binding.name, &binding, part});
      patterns.push_back(&patterns_.emplace_back(Pattern::Kind::kBind, part, binding.span, &binding));
    }
    if (spreads)
      patterns = {&patterns_.emplace_back(Pattern{
          .kind = Pattern::Kind::kTuple, .type = type->parts[0], .span = blamed(span), .parts = patterns})};
    adopt_parameters(first_local, patterns);

    Symbols* symbols = std::exchange(symbols_, nullptr);  // These names are not in the source.
    std::vector<const Expr*> arguments;
    for (const Local& local : std::span(here_.locals).subspan(first_local))
      arguments.push_back(use_variable(local, span));
    symbols_ = symbols;
    const Expr* value = body(std::move(arguments));
    const Type* result = type->parts.back();
    return typed::Lambda{patterns, result->kind == TypeKind::kUnit
                                       ? make(result, span, typed::Block{{value}})
                                       : require(value, {result, " as the result of this function"}, span)};
  });
}

const Expr* Checker::check_function_name(const Node& node, const Expectation& expected) {
  const Tiers tiers = find_callables(node.text);
  const Type* type = expected.type;
  if (!expected.wants_function()) {
    if (tiers.front().size() > 1 || !tiers.front().front()->generics.empty()) {
      error(
          node.span,
          fmt::format("`{}` is a function that takes several types, and nothing here chooses one", node.text))
          .hint(fmt::format(
              "to call it, write `{0}(...)`; to bind it, write a lambda such as `(x: Int) => {0}(x)`",
              node.text));
      return failed(node.span);
    }
    Types parts;
    for (const Callable::Parameter& parameter : tiers.front().front()->parameters)
      parts.push_back(parameter.type);
    parts.push_back(types_.fresh(blamed(node.span)));
    type = types_.make(TypeKind::kFunction, std::move(parts));
  }

  // The first tier that can take the tuple, whole or in parts, decides which it is.
  bool spreads = false;
  if (const Type* tuple = sole_tuple(type)) {
    for (const std::vector<Callable*>& tier : tiers) {
      if (std::ranges::any_of(tier, [&](const Callable* callable) { return takes(*callable, {&tuple, 1}); }))
        break;
      spreads =
          std::ranges::any_of(tier, [&](const Callable* callable) { return takes(*callable, tuple->parts); });
      if (spreads) break;
    }
  }
  return forwarding_lambda(type, spreads, node.span, [&](const std::vector<const Expr*>& arguments) {
    CallSite call{.name = node.text, .name_span = node.span, .span = node.span};
    for (const Expr* argument : arguments) call.arguments.push_back({.checked = argument});
    return check_call(std::move(call), {});
  });
}

/// Wraps a function of several parameters that is passed where a function of one tuple is expected.
const Expr* Checker::spread_tuple(const Expr* function, const Type* expected) {
  const Type* own = function->type;
  if (arity_of(expected) != 1 || arity_of(own) < 2) return function;
  const Type* tuple = types_.make(TypeKind::kTuple, Types(own->parts.begin(), own->parts.end() - 1));
  if (holds(tuple, TypeKind::kFunction) || !could_match(expected->parts[0], tuple)) return function;

  const Span span = function->span;
  Binding& binding = new_binding("function", own, span);
  binding.function = region_of(function);
  const Pattern* pattern = &patterns_.emplace_back(Pattern::Kind::kBind, own, span, &binding);
  const Expr* lambda = forwarding_lambda(
      types_.make(TypeKind::kFunction, {tuple, own->parts.back()}), true, span,
      [&](std::vector<const Expr*> arguments) {
        return make(own->parts.back(), span,
                    typed::Apply{use_variable({binding.name, &binding, own}, span), std::move(arguments)});
      });
  return make(lambda->type, span,
              typed::Block{{make(plain(TypeKind::kUnit), span, typed::Bind{pattern, function}), lambda}});
}

/// Null only after an error.
Region* Checker::region_of(const Expr* function) {
  if (const auto* use = std::get_if<typed::VariableUse>(&function->node))
    return static_cast<const Binding*>(use->variable)->function;
  if (const auto* block = std::get_if<typed::Block>(&function->node))
    return block->statements.empty() ? nullptr : region_of(block->statements.back());
  const auto lambda = lambda_regions_.find(function);
  return lambda != lambda_regions_.end() ? lambda->second : nullptr;
}

}  // namespace pipec::check
