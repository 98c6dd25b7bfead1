#include "compiler/check/arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/check/describe.h"
#include "compiler/check/foreign_names.h"
#include "compiler/support/spelling.h"

namespace pipec::check {
namespace {

std::vector<std::string_view> parameter_names(const Callable& callable) {
  std::vector<std::string_view> names;
  for (const Callable::Parameter& parameter : callable.parameters) {
    if (!parameter.name.empty()) names.push_back(parameter.name);
  }
  return names;
}

/// "it is `take(rows: RDD[T], n: Int)`".
std::string usage(const Callable& callable) {
  if (callable.declaration == nullptr && callable.parameters.empty()) {
    return callable.name == "Map"   ? "make a Map from pairs: `[(\"a\", 1)].toMap()`"
           : callable.name == "Set" ? "make a Set from a List: `[1, 2].toSet()`"
                                    : "";
  }
  std::string parameters;
  for (const Callable::Parameter& parameter : callable.parameters) {
    parameters += fmt::format("{}{}{}{}{}", parameters.empty() ? "" : ", ", parameter.name,
                              parameter.name.empty() ? "" : ": ", describe(parameter.type),
                              parameter.default_value != nullptr ? " = ..." : "");
  }
  return fmt::format("it is `{}({})`", callable.name, parameters);
}

Diagnostic unknown_label(const Callable& callable, const ast::Node& label) {
  const bool has_fields =
      callable.kind == Callable::Kind::kCopy || callable.kind == Callable::Kind::kConstructor;
  const std::vector<std::string_view> names = parameter_names(callable);
  std::string hint(has_fields ? "" : hint_for_foreign_label(label.text, names));
  if (hint.empty()) hint = did_you_mean(label.text, names);
  if (hint.empty()) hint = names.empty() ? "its arguments have no names" : "it has " + quoted_list(names);
  const std::string owner =
      callable.kind == Callable::Kind::kCopy ? describe(callable.result) : std::string(callable.name);
  return Diagnostic{label.span,
                    fmt::format("`{}` has no {} `{}`", owner, has_fields ? "field" : "parameter", label.text)}
      .hint(hint);
}

}  // namespace

CallSite::Argument* CallSite::first_for(const Callable& callable) {
  if (arguments.empty() || callable.parameters.empty()) return nullptr;
  const auto found = std::ranges::find_if(arguments, [&](const Argument& argument) {
    return argument.label == nullptr ? &argument == arguments.data()
                                     : argument.label->text == callable.parameters[0].name;
  });
  return found != arguments.end() ? &*found : nullptr;
}

ArgumentMatch match_arguments(const Callable& callable, const CallSite& call) {
  const std::vector<Callable::Parameter>& parameters = callable.parameters;
  const bool is_copy = callable.kind == Callable::Kind::kCopy;
  ArgumentMatch match;
  std::vector<bool> given(parameters.size());
  bool in_order = true;  // Whether each argument so far stands at its parameter's position.
  for (const CallSite::Argument& argument : call.arguments) {
    const std::size_t position = match.parameters.size();
    std::size_t index = position;
    if (argument.label != nullptr) {
      index = std::ranges::find(parameters, argument.label->text, &Callable::Parameter::name) -
              parameters.begin();
      if (index == parameters.size()) return {.fault = unknown_label(callable, *argument.label)};
      if (given[index])
        return {.fault = Diagnostic{argument.label->span,
                                    fmt::format("`{}` is given twice", argument.label->text)}};
      in_order = in_order && index == position;
    } else if (!in_order || (is_copy && position > 0)) {
      return {.fault = Diagnostic{argument.span(), "this argument needs a name"}.hint(
                  is_copy ? "name the fields that change: `sale.copy(price = 2)`"
                          : "arguments without names come first")};
    } else if (position >= parameters.size()) {
      return {.fault =
                  Diagnostic{argument.span(), fmt::format("`{}` is given too many arguments", callable.name)}
                      .hint(usage(callable))};
    }
    given[index] = true;
    match.parameters.push_back(index);
  }

  std::vector<std::string_view> missing;
  for (std::size_t i = 0; i < parameters.size() && !is_copy; ++i) {
    if (given[i]) continue;
    match.omitted.push_back(i);
    if (parameters[i].default_value == nullptr) missing.push_back(parameters[i].name);
  }
  if (missing.empty()) return match;
  const std::string what =
      missing.front().empty() ? counted(missing.size(), "more argument") : quoted_list(missing);
  return {.fault = Diagnostic{call.span, fmt::format("this call of `{}` lacks {}", callable.name, what)}.hint(
              usage(callable))};
}

}  // namespace pipec::check
