// Choosing among the callables of one name.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/check/checker.h"
#include "compiler/check/describe.h"
#include "compiler/check/foreign_names.h"
#include "compiler/support/spelling.h"

namespace pipec::check {
namespace {

using ast::Kind;

bool has_failed(const Expr* argument) {
  return argument != nullptr && argument->type->kind == TypeKind::kError;
}

/// How much of a type is spelled out rather than left to type parameters.
int specificity(const Type* type) {
  int score = type->kind != TypeKind::kParameter ? 2 : is_number(type) ? 1 : 0;
  for (const Type* part : type->parts) score += specificity(part);
  return score;
}

/// Greater is better: a closer first parameter, and then fewer defaults.
std::pair<int, int> rank(const Callable& callable) {
  return {callable.parameters.empty() ? 0 : specificity(callable.parameters[0].type),
          -static_cast<int>(callable.parameters.size())};
}

std::string hint_for_receiver(const Type* receiver, const std::vector<const Type*>& accepted) {
  const auto accepts = [&](TypeKind kind) { return std::ranges::contains(accepted, kind, &Type::kind); };
  const auto is_of_pairs = [](const Type* type) {
    return type->kind == TypeKind::kRdd && type->parts[0]->kind == TypeKind::kTuple;
  };
  if (receiver->kind == TypeKind::kRdd && std::ranges::any_of(accepted, is_of_pairs)) {
    return "the rows must be (key, value) pairs; make them with `map(x => (key, value))` or `keyBy(x => "
           "key)`";
  }
  if (receiver->kind == TypeKind::kRdd && accepts(TypeKind::kRdd)) return "";
  if (receiver->kind == TypeKind::kRdd && accepts(TypeKind::kList))
    return "fetch the rows as a List with `collect()`, or count them with `count()`";
  if (receiver->kind == TypeKind::kList && accepts(TypeKind::kRdd) && !accepts(TypeKind::kList))
    return "make an RDD of the List with `parallelize(...)`";
  if (receiver->kind == TypeKind::kOption)
    return "it may be missing; give a fallback with `??`, or take it apart with `match` or `map`";
  if ((receiver->kind == TypeKind::kMap || receiver->kind == TypeKind::kSet) && accepts(TypeKind::kList))
    return "make a List of it with `toList()`";
  if (receiver->kind == TypeKind::kParameter && std::ranges::any_of(accepted, is_number))
    return fmt::format("declare it as `[{}: Number]`", describe(receiver));
  return "";
}

}  // namespace

Callable& Checker::callable_of(const Type* function, std::string_view name) {
  Callable& callable = callables_.emplace_back(Callable{.kind = Callable::Kind::kValue,
                                                        .name = name,
                                                        .signature = Progress::kDone,
                                                        .result = function->parts.back()});
  for (const Type* part : std::span(function->parts).first(function->parts.size() - 1))
    callable.parameters.push_back({"", part});
  return callable;
}

/// Checks the argument by which an overload is chosen. Null for a function, whose type depends on that
/// choice.
const Expr* Checker::first_argument(CallSite::Argument& argument) {
  if (argument.checked != nullptr) return argument.checked;
  const Node& value = *argument.value;
  if (value.kind == Kind::kLambda) return nullptr;
  if (value.kind == Kind::kName && !find_variable(value.text) && !find_callables(value.text).empty())
    return nullptr;
  return argument.checked = check(value, Expectation::anything());
}

bool Checker::takes_first_argument(Callable& callable, CallSite& call) {
  CallSite::Argument* argument = call.first_for(callable);
  if (argument == nullptr) return true;
  const Type* parameter = callable.parameters[0].type;
  const Expr* first = first_argument(*argument);
  if (first == nullptr || first->type->kind == TypeKind::kFunction)
    return parameter->kind == TypeKind::kFunction;
  return could_match(parameter, first->type, callable.generics);
}

Tiers Checker::candidates_for(CallSite& call) {
  Tiers tiers = find_callables(call.name);
  if (const std::optional<Local> local = find_variable(call.name, true)) {
    Callable& value = callable_of(local->type, call.name);
    value.value = local->binding;
    value.value_type = local->type;
    tiers.insert(tiers.begin(), {&value});
  }
  if (call.name != "copy" || call.arguments.empty() || call.arguments[0].label != nullptr) return tiers;
  const Expr* original = first_argument(call.arguments[0]);
  if (original == nullptr || original->type->kind != TypeKind::kRecord) return tiers;
  Callable& copy = callables_.emplace_back(Callable{.kind = Callable::Kind::kCopy,
                                                    .name = "copy",
                                                    .signature = Progress::kDone,
                                                    .parameters = {{"", original->type}},
                                                    .result = original->type});
  for (const typed::Record::Field& field : original->type->record->fields)
    copy.parameters.push_back({field.name, field.type});
  tiers.push_back({&copy});
  return tiers;
}

/// Null once an error has been reported.
Callable* Checker::choose_callable(CallSite& call) {
  if (is_doubtful(call.name)) return nullptr;
  const Tiers tiers = candidates_for(call);
  if (tiers.empty()) {
    report_unknown_function(call);
    return nullptr;
  }
  // What was meant by `sc.textFile(path)` cannot be told from its other arguments.
  if (call.is_method && has_failed(first_argument(call.arguments[0]))) return nullptr;
  for (const std::vector<Callable*>& tier : tiers) {
    std::vector<Callable*> fitting;
    for (Callable* callable : tier) {
      if (takes_first_argument(*callable, call) && !match_arguments(*callable, call).fault)
        fitting.push_back(callable);
    }
    if (!fitting.empty()) return most_specific(fitting, call);
  }
  // Checking the arguments against the program's only candidate says best what is wrong with them.
  Callable* nearest = tiers.front().front();
  const bool is_library = nearest->module != nullptr && nearest->module->is_library;
  if (tiers.front().size() == 1 &&
      (tiers.size() == 1 ? !is_library || !call.is_method : !is_library && !call.is_method))
    return nearest;
  report_no_overload(tiers, call);
  return nullptr;
}

Callable* Checker::most_specific(const std::vector<Callable*>& fitting, CallSite& call) {
  Callable* best =
      *std::ranges::max_element(fitting, {}, [](const Callable* callable) { return rank(*callable); });
  if (fitting.size() == 1) return best;
  const CallSite::Argument* first = call.first_for(*best);
  if (first != nullptr && first->checked != nullptr &&
      (!is_known(first->checked) || holds(first->checked->type, TypeKind::kError)))
    return nullptr;
  for (const Callable* rival : fitting) {
    if (rival == best || rank(*rival) != rank(*best)) continue;
    // Two that are declared alike in one file have been reported there.
    if (rival->module == best->module && first != nullptr && first->checked != nullptr &&
        !holds(first->checked->type, TypeKind::kVariable) &&
        describe(rival->parameters[0].type) == describe(best->parameters[0].type)) {
      return best;
    }
    error(call.name_span, fmt::format("this call fits more than one `{}`", call.name))
        .note(best->declaration->children[1]->span, "one is here")
        .note(rival->declaration->children[1]->span, "another is here");
    return nullptr;
  }
  return best;
}

void Checker::report_no_overload(const Tiers& tiers, CallSite& call) {
  std::vector<const Type*> accepted;
  std::optional<Diagnostic> fault;
  CallSite::Argument* first = nullptr;
  for (const std::vector<Callable*>& tier : tiers) {
    for (Callable* callable : tier) {
      if (!takes_first_argument(*callable, call)) {
        accepted.push_back(callable->parameters[0].type);
        first = call.first_for(*callable);
      } else if (!fault || callable->parameters.size() >= call.arguments.size()) {
        fault = match_arguments(*callable, call).fault;
      }
    }
  }
  if (!call.arguments.empty() && has_failed(call.arguments[0].checked)) return;
  if (first != nullptr && (first->checked == nullptr || first->checked->type->kind == TypeKind::kFunction)) {
    first->checked =
        first->checked == nullptr ? check(*first->value) : require(first->checked, {}, first->span());
    return;
  }
  if (fault) {
    error(fault->span, fault->message).hints = fault->hints;
    return;
  }
  const Type* receiver = first->checked->type;
  std::vector<std::string> descriptions;
  for (const Type* type : accepted) {
    const bool has_number =
        holds(type, TypeKind::kParameter) && is_number(find_part(type, TypeKind::kParameter));
    std::string text = !has_number           ? describe(type)
                       : type->parts.empty() ? "Number"
                                             : fmt::format("{}[Number]", name_of(type->kind));
    if (!std::ranges::contains(descriptions, text)) descriptions.push_back(std::move(text));
  }
  error(call.name_span,
        fmt::format("`{}` takes {}, not `{}`", call.name,
                    quoted_list({descriptions.begin(), descriptions.end()}, "or"), describe(receiver)))
      .hint(hint_for_receiver(receiver, accepted));
}

void Checker::report_unknown_function(CallSite& call) {
  const Expr* receiver = call.is_method ? first_argument(call.arguments[0]) : nullptr;
  if (offer_completions(call.name, receiver != nullptr ? receiver->type : nullptr)) return;
  if (has_failed(receiver)) return;
  std::string hint(hint_for_foreign_function(call.name));

  if (const std::optional<Local> variable = find_variable(call.name); variable && !call.is_method) {
    const Type* type = use_variable(*variable, call.name_span)->type;
    if (type->kind == TypeKind::kError) return;
    const bool is_indexed = type->kind == TypeKind::kList || type->kind == TypeKind::kMap;
    error(call.name_span, fmt::format("`{}` is `{}`, not a function", call.name, describe(type)))
        .hint(is_indexed ? fmt::format("an index goes in square brackets: `{}[i]`", call.name) : "");
    return;
  }
  if (receiver != nullptr) {
    const Type* type = receiver->type;
    const bool is_field =
        type->record != nullptr
            ? std::ranges::contains(type->record->fields, call.name, &typed::Record::Field::name)
            : type->kind == TypeKind::kTuple && call.name.starts_with('_');
    if (is_field) hint = fmt::format("a field has no parentheses: `.{}`", call.name);
    if (call.name == "copy" && !is_known(receiver)) return;
  }
  if (hint.empty() && here_.module->globals.contains(call.name))
    hint = "a lambda can be called only below its `let`; only a `fn` can call itself";
  if (hint.empty()) {
    std::vector<std::string_view> names;
    for (Callable* callable : visible_callables()) {
      if (receiver == nullptr || is_method_of(*callable, receiver->type)) names.push_back(callable->name);
    }
    for (const std::string_view name : variable_names()) {
      if (find_variable(name, true)) names.push_back(name);
    }
    names.insert(names.end(), {"Some", "Map", "Set"});
    hint = did_you_mean(call.name, names);
  }
  error(call.name_span, receiver != nullptr ? fmt::format("there is no function `{}` for `{}`", call.name,
                                                          describe(receiver->type))
                                            : fmt::format("there is no function `{}`", call.name))
      .hint(hint);
}

}  // namespace pipec::check
