// What the shell shows of an entry: `name: Type = value` for each binding that it made.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/check/checker.h"
#include "compiler/check/describe.h"

namespace pipec::check {

const Expr* Checker::check_echoed(const Node& expression, Module& module, std::string_view name) {
  const Expr* value = check(expression, Expectation::anything());
  constexpr std::array kValueless = {TypeKind::kUnit, TypeKind::kNever, TypeKind::kVariable};
  if (std::ranges::contains(kValueless, value->type->kind)) return value;
  Binding& binding = new_binding(name, value->type, expression.span);
  binding.is_top_level = true;
  binding.order = here_.region->order;
  if (value->type->kind == TypeKind::kFunction) binding.function = region_of(value);
  module.globals[binding.name].push_back({&binding, expression.span.end});
  const Pattern* pattern =
      &patterns_.emplace_back(Pattern::Kind::kBind, value->type, expression.span, &binding);
  return make(plain(TypeKind::kUnit), expression.span, typed::Bind{pattern, value});
}

void Checker::append_echoes(const Module& module, typed::Program& program) {
  if (!diagnostics_.empty()) return;
  std::vector<Binding*> bindings;
  for (const auto& [name, globals] : module.globals) bindings.push_back(globals.back().binding);
  std::ranges::sort(bindings, {}, [](const Binding* binding) { return binding->span.begin; });

  const Within within(*this, {.module = &library_, .region = &regions_.emplace_back()});
  const Type* string = plain(TypeKind::kString);
  for (Binding* binding : bindings) {
    const Span span = binding->span;
    const bool has_text = binding->type->kind != TypeKind::kFunction && !holds(binding->type, TypeKind::kRdd);
    const std::string label =
        fmt::format("{}: {}{}", binding->name, describe(binding->type), has_text ? " = " : "");
    typed::Interpolation line{{make(string, span, typed::Literal{label})}};
    if (has_text) line.parts.push_back(use_variable({binding->name, binding, binding->type}, span));
    const CallSite call{.name = "echoLine",
                        .name_span = span,
                        .span = span,
                        .arguments = {{.checked = make(string, span, std::move(line))}}};
    program.statements.push_back(check_call(call, {}));
  }
}

}  // namespace pipec::check
