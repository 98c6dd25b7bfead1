// Calls. The other arguments are checked first, then the functions from left to right, then the defaults, so
// that a lambda meets the types of its parameters already settled.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/check/checker.h"
#include "compiler/check/describe.h"
#include "compiler/support/spelling.h"
#include "runtime/values/regex/pattern.h"

namespace pipec::check {
namespace {

using ast::Kind;

bool mentions(const Type* type, const Generic* generic) {
  return type->parameter == generic ||
         std::ranges::any_of(type->parts, [&](const Type* part) { return mentions(part, generic); });
}

/// Whether the callable gives a value of any type that is asked of it, as `fail` does.
bool fits_any_type(const Callable& callable, const Generic* generic) {
  return callable.result != nullptr && callable.result->parameter == generic &&
         std::ranges::none_of(callable.parameters, [&](const Callable::Parameter& parameter) {
           return mentions(parameter.type, generic);
         });
}

}  // namespace

const Expr* Checker::check_call(const Node& node, const Expectation& expected) {
  const auto [callee, type_arguments, arguments] = node.parts<3>();
  // In a chain of calls, each is known by the place of its own name.
  CallSite call{.name = callee->text,
                .name_span = callee->span,
                .span = {node.span.file, callee->span.begin, node.span.end},
                .type_arguments = type_arguments->children,
                .is_method = node.kind == Kind::kMethodCall};
  for (const Node* argument : arguments->children) {
    const bool is_named = argument->kind == Kind::kNamedArgument;
    call.arguments.push_back(
        {is_named ? argument->children[0] : nullptr, is_named ? argument->children[1] : argument});
  }
  if (callee->kind == Kind::kName) return check_call(std::move(call), expected);

  const Expr* function = check(*callee, Expectation::anything());
  if (function->type->kind == TypeKind::kFunction)
    return call_callable(callable_of(function->type, "function"), call, expected, function);
  if (is_known(function))
    error(callee->span, fmt::format("this is `{}`, not a function", describe(function->type)));
  return abandon_call(call);
}

const Expr* Checker::check_call(CallSite call, const Expectation& expected) {
  Callable* callee = choose_callable(call);
  if (callee == nullptr) return abandon_call(call);
  const Expr* function = callee->value != nullptr
                             ? use_variable({call.name, callee->value, callee->value_type}, call.name_span)
                             : nullptr;
  return call_callable(*callee, call, expected, function);
}

/// Finds the errors within the arguments of a call that has already failed.
const Expr* Checker::abandon_call(CallSite& call) {
  for (CallSite::Argument& argument : call.arguments) {
    if (argument.checked == nullptr && argument.value->kind == Kind::kLambda) {
      check(*argument.value, {plain(TypeKind::kError)});
    } else {
      first_argument(argument);
    }
  }
  return failed(call.span);
}

Types Checker::instantiate(Callable& callee, const CallSite& call) {
  const bool is_explicit = !call.type_arguments.empty();
  if (is_explicit && call.type_arguments.size() != callee.generics.size()) {
    error(call.name_span,
          fmt::format("`{}` takes {}, but has {}", callee.name,
                      counted(callee.generics.size(), "type argument"), call.type_arguments.size()));
    return Types(callee.generics.size(), plain(TypeKind::kError));
  }
  Types arguments;
  for (const Generic* generic : callee.generics) {
    const Origin origin = fits_any_type(callee, generic) ? Origin::kDiverging
                          : callee.parameters.empty()    ? Origin::kEmptyValue
                                                         : Origin::kOther;
    arguments.push_back(is_explicit ? resolve_type(*call.type_arguments[arguments.size()])
                                    : types_.fresh(blamed(call.name_span), origin));
    requirements_.push_back(
        {arguments.back(), 0, generic, blamed(call.name_span), callee.name, here_.position});
  }
  return arguments;
}

const Type* Checker::result_of(Callable& callee, const CallSite& call) {
  if (callee.kind != Callable::Kind::kFunction) return callee.result;
  if (callee.result != nullptr) {
    if (callee.body == Progress::kNotStarted) called_.push_back(&callee);
  } else if (callee.body == Progress::kNotStarted) {
    check_body(callee);
  } else {
    error(call.name_span, fmt::format("`{}` is recursive, so its result type must be declared", callee.name))
        .hint(fmt::format("write it after the parameters, as in `fn {}(...): Int`", callee.name));
    return plain(TypeKind::kError);
  }
  return callee.result;
}

/// `function` is the value that is called, if the callee is one.
const Expr* Checker::call_callable(Callable& callee, CallSite& call, const Expectation& expected,
                                   const Expr* function) {
  const ArgumentMatch match = match_arguments(callee, call);
  if (match.fault) {
    error(match.fault->span, match.fault->message).hints = match.fault->hints;
    return abandon_call(call);
  }
  const Type* generic_result = result_of(callee, call);
  const Types type_arguments = instantiate(callee, call);
  const Type* result = types_.substitute(generic_result, callee.generics, type_arguments);
  if (function == nullptr) note_callable(call.name_span, callee);

  std::vector<typed::Argument> arguments(call.arguments.size());
  const auto check_arguments = [&](bool functions) {
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const CallSite::Argument& argument = call.arguments[i];
      const Callable::Parameter& parameter = callee.parameters[match.parameters[i]];
      if ((parameter.type->kind == TypeKind::kFunction) != functions) continue;
      const Expectation wanted{types_.substitute(parameter.type, callee.generics, type_arguments),
                               parameter.name.empty() ? " as an argument of `{1}`" : " for `{}` of `{}`",
                               {parameter.name, callee.name}};
      arguments[i] = {static_cast<int>(match.parameters[i]),
                      argument.checked != nullptr ? require(argument.checked, wanted, argument.span())
                                                  : check(*argument.value, wanted)};
      solve_iterables(callee, type_arguments, argument.span(), false);
    }
  };
  check_arguments(false);
  if (expected.type != nullptr && could_match(expected.type, result)) types_.unify(expected.type, result);
  check_arguments(true);
  for (const std::size_t index : match.omitted) {
    arguments.push_back(
        {static_cast<int>(index), check_default(callee, index, type_arguments, call.name_span), true});
  }
  solve_iterables(callee, type_arguments, call.span, true);

  record_handovers(function != nullptr ? region_of(function) : callee.region, arguments, call);
  return make_call(callee, result, type_arguments, std::move(arguments), function, call.span);
}

void Checker::record_handovers(const Region* callee, const std::vector<typed::Argument>& arguments,
                               const CallSite& call) {
  if (callee == nullptr) return;
  for (const typed::Argument& argument : arguments) {
    const auto index = static_cast<std::size_t>(argument.index);
    if (index >= callee->parameters.size() || callee->parameters[index] == nullptr) continue;
    if (Region* region = region_of(argument.value))
      handovers_.push_back(
          {region, callee->parameters[index], blamed(call.name_span), call.name, here_.position});
  }
}

const Expr* Checker::make_call(const Callable& callee, const Type* result, const Types& type_arguments,
                               std::vector<typed::Argument> arguments, const Expr* function, Span span) {
  switch (callee.kind) {
    case Callable::Kind::kConstructor:
      return make(result, span, typed::Construct{std::move(arguments)});
    case Callable::Kind::kCopy: {
      typed::Construct copy{{arguments.begin() + 1, arguments.end()}, arguments.front().value};
      for (typed::Argument& field : copy.arguments) --field.index;
      return make(result, span, std::move(copy));
    }
    case Callable::Kind::kValue: {
      typed::Apply apply{function};
      for (const typed::Argument& argument : arguments) apply.arguments.push_back(argument.value);
      return make(result, span, std::move(apply));
    }
    case Callable::Kind::kFunction:
      break;
  }
  apply_attributes(callee, arguments);
  here_.region->edges.push_back({Region::Edge::Kind::kCall, callee.region, blamed(span)});
  return here_.region->values.emplace_back(
      make(result, span, typed::Call{callee.function, type_arguments, std::move(arguments)}));
}

const Expr* Checker::check_default(Callable& callee, std::size_t index, const Types& type_arguments,
                                   Span call) {
  Callable::Parameter& parameter = callee.parameters[index];
  if (parameter.default_in_use) {
    error(call, fmt::format("the default of `{}` depends on itself", parameter.name));
    return failed(call);
  }
  Context context = context_of(callee, type_arguments);
  context.region = here_.region;
  context.blame = blamed(call);
  for (const Callable::Parameter& earlier : std::span(callee.parameters).first(index)) {
    context.locals.push_back(
        {earlier.name, earlier.variable, types_.substitute(earlier.type, callee.generics, type_arguments)});
  }
  const Within within(*this, std::move(context));
  parameter.default_in_use = true;
  const Expr* value =
      check(*parameter.default_value, {types_.substitute(parameter.type, callee.generics, type_arguments),
                                       " as the default of `{}`",
                                       {parameter.name}});
  parameter.default_in_use = false;
  return value;
}

/// Once the C of a bound `C: Iterable[U]` is known, so is U.
void Checker::solve_iterables(const Callable& callee, const Types& type_arguments, Span span,
                              bool is_last_chance) {
  for (std::size_t i = 0; i < callee.generics.size(); ++i) {
    const Type* collection = type_arguments[i];
    if (callee.generics[i]->element == nullptr ||
        (collection->kind == TypeKind::kVariable && !is_last_chance))
      continue;
    const Type* wanted = types_.substitute(callee.generics[i]->element, callee.generics, type_arguments);
    if (collection->kind == TypeKind::kVariable)
      types_.unify(collection, types_.make(TypeKind::kList, {wanted}));
    const Type* element = collection->kind == TypeKind::kList || collection->kind == TypeKind::kOption
                              ? collection->parts[0]
                          : collection->kind == TypeKind::kParameter ? generic_of(collection).element
                          : collection->kind == TypeKind::kError     ? collection
                                                                     : nullptr;
    if (element != nullptr && types_.unify(wanted, element)) continue;
    if (is_last_chance && !diagnostics_.empty()) continue;  // It was reported at the argument.
    error(span, element == nullptr ? fmt::format("`{}` needs a List or an Option, but this gives `{}`",
                                                 callee.name, describe(collection))
                                   : fmt::format("expected items of `{}`, but this gives `{}`",
                                                 describe(wanted), describe(collection)))
        .hint(element != nullptr ? ""
              : collection->kind == TypeKind::kSet || collection->kind == TypeKind::kMap
                  ? "make a List of it with `toList()`"
                  : "for one result from each item, use `map`");
    types_.unify(wanted, plain(TypeKind::kError));
  }
}

void Checker::apply_attributes(const Callable& callee, const std::vector<typed::Argument>& arguments) {
  const Node* pattern = ast::find_attribute(*callee.declaration, "pattern");
  for (const typed::Argument& argument : arguments) {
    if (argument.index == 0 && callee.function->attributes.mutates)
      require_place(*argument.value, fmt::format("call `{}` on", callee.name));
    const auto* literal = std::get_if<typed::Literal>(&argument.value->node);
    const auto* text = literal != nullptr ? std::get_if<std::string>(&literal->value) : nullptr;
    if (text == nullptr || pattern == nullptr || pattern->children.empty() ||
        callee.parameters[argument.index].name != pattern->children[0]->text)
      continue;
    if (const std::string fault = rt::pattern_error(*text); !fault.empty()) {
      error(argument.value->span, "this is not a valid regular expression: " + fault)
          .hint("patterns have RE2's syntax, with no backreferences or lookaround");
    }
  }
}

}  // namespace pipec::check
