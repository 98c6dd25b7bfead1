// Finding what the names of types, variables and functions mean.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/check/checker.h"
#include "compiler/check/describe.h"
#include "compiler/check/foreign_names.h"
#include "compiler/support/spelling.h"

namespace pipec::check {
namespace {

using ast::Kind;

struct BuiltInType {
  TypeKind kind;
  std::size_t arity = 0;
  std::uint8_t first_part_needs = 0;
  std::string_view example;
};

constexpr BuiltInType kBuiltInTypes[] = {
    {TypeKind::kUnit},
    {TypeKind::kBool},
    {TypeKind::kInt},
    {TypeKind::kFloat},
    {TypeKind::kDate},
    {TypeKind::kTimestamp},
    {TypeKind::kString},
    {TypeKind::kOption, 1, 0, "[Int]"},
    {TypeKind::kList, 1, 0, "[Int]"},
    {TypeKind::kMap, 2, kKey, "[String, Int]"},
    {TypeKind::kSet, 1, kKey, "[Int]"},
    {TypeKind::kDesc, 1, kOrdered, "[Int]"},
    {TypeKind::kRdd, 1, kData, "[String]"},
};

const BuiltInType* find_built_in_type(std::string_view name) {
  const auto* found =
      std::ranges::find(kBuiltInTypes, name, [](const BuiltInType& type) { return name_of(type.kind); });
  return found != std::end(kBuiltInTypes) ? found : nullptr;
}

}  // namespace

std::vector<std::vector<const Module*>> Checker::visible_modules() const {
  std::vector<std::vector<const Module*>> tiers;
  for (const Module* module = here_.module; module != nullptr && !module->is_library;
       module = module->previous) {
    tiers.push_back({module});
    if (!module->imports.empty()) tiers.push_back(module->imports);
  }
  tiers.push_back({&library_});
  return tiers;
}

bool Checker::is_visible(const Callable& callable) const {
  return !callable.is_private || here_.module == callable.module;
}

bool Checker::is_doubtful(std::string_view name) const {
  return doubtful_names_.contains(name) && !here_.module->is_library;
}

bool Checker::is_built_in_type(std::string_view name) {
  return find_built_in_type(name) != nullptr;
}

const Type* Checker::resolve_type(const Node& node, bool allows_function) {
  if (node.kind == Kind::kNamedType) return resolve_named_type(node);
  const bool is_function = node.kind == Kind::kFunctionType;
  if (is_function && !allows_function) {
    report_misplaced_function(node.span);
    return plain(TypeKind::kError);
  }
  if (node.children.empty()) return plain(TypeKind::kUnit);
  Types parts;
  for (const Node* part : node.children)
    parts.push_back(resolve_type(*part, is_function && part != node.children.back()));
  return within_limits(types_.make(is_function ? TypeKind::kFunction : TypeKind::kTuple, std::move(parts)),
                       node.span);
}

const Type* Checker::resolve_named_type(const Node& node) {
  const BuiltInType* built_in = find_built_in_type(node.text);
  const auto generic =
      std::ranges::find(here_.type_names, node.text, [](const auto& entry) { return entry.first; });
  const Type* type = built_in != nullptr                 ? plain(built_in->kind)
                     : generic != here_.type_names.end() ? generic->second
                                                         : resolve_record_type(node);
  const std::size_t arity = built_in != nullptr ? built_in->arity : 0;
  if (type->kind == TypeKind::kError) return type;
  if (node.children.size() != arity) {
    error(node.span, fmt::format("`{}` takes {}, but has {}", node.text, counted(arity, "type argument"),
                                 node.children.size()))
        .hint(arity > 0 ? fmt::format("write, for example, `{}{}`", node.text, built_in->example) : "");
    return plain(TypeKind::kError);
  }
  if (arity == 0) return type;
  Types parts;
  for (const Node* part : node.children) parts.push_back(resolve_type(*part));
  require_needs(parts[0], built_in->first_part_needs, node.children[0]->span, node.text);
  return within_limits(types_.make(type->kind, std::move(parts)), node.span);
}

const Type* Checker::resolve_record_type(const Node& node) {
  if (is_doubtful(node.text)) return plain(TypeKind::kError);
  for (const std::vector<const Module*>& tier : visible_modules()) {
    Callable* record = nullptr;
    for (const Module* module : tier) {
      const auto found = module->records.find(node.text);
      if (found == module->records.end() || !is_visible(*found->second)) continue;
      if (record != nullptr) {
        error(node.span, fmt::format("two imported files declare `{}`", node.text))
            .note(record->declaration->children[1]->span, "one is here")
            .note(found->second->declaration->children[1]->span, "the other is here");
      }
      record = found->second;
    }
    if (record == nullptr) continue;
    if (record->signature == Progress::kStarted) {
      error(node.span, fmt::format("the record `{}` would hold itself", node.text))
          .hint("records are not recursive; refer to another row by its key");
      return plain(TypeKind::kError);
    }
    if (is_out_of_room(node.span)) return plain(TypeKind::kError);
    note_callable(node.span, *record);
    return resolve_signature(*record).result;
  }

  std::vector<std::string_view> known;
  for (const BuiltInType& type : kBuiltInTypes) known.push_back(name_of(type.kind));
  for (const auto& [name, type] : here_.type_names) known.push_back(name);
  for (const Callable* callable : visible_callables()) {
    if (callable->kind == Callable::Kind::kConstructor) known.push_back(callable->name);
  }
  std::string hint(hint_for_foreign_type(node.text));
  if (hint.empty()) hint = did_you_mean(node.text, known);
  if (hint.empty() && node.text.size() == 1)
    hint = fmt::format("a type parameter is declared after the function's name: `fn f[{}](...)`", node.text);
  error(node.span, fmt::format("there is no type `{}`", node.text)).hint(hint);
  return plain(TypeKind::kError);
}

std::optional<Checker::Local> Checker::find_variable(std::string_view name, bool functions_only) {
  const auto fits = [&](const Type* type) {
    return !functions_only || (type != nullptr && type->kind == TypeKind::kFunction);
  };
  for (auto local = here_.locals.rbegin(); local != here_.locals.rend(); ++local) {
    if (local->name == name && fits(local->type)) return *local;
  }
  for (const Module* module = here_.module; module != nullptr; module = module->previous) {
    const auto globals = module->globals.find(name);
    if (module->is_library || globals == module->globals.end()) continue;
    const std::vector<Global>& all = globals->second;
    const auto below = module == here_.module
                           ? std::ranges::upper_bound(all, here_.position, {}, &Global::visible_from)
                           : all.end();
    for (auto global = std::reverse_iterator(below); global != all.rend(); ++global) {
      if (fits(global->binding->type)) return Local{name, global->binding, global->binding->type};
    }
  }
  const auto constants = library_.globals.find(name);
  if (functions_only || constants == library_.globals.end()) return std::nullopt;
  const Global& constant = constants->second.back();
  if (!here_.module->is_library && ast::find_attribute(*constant.declaration, "private") != nullptr)
    return std::nullopt;
  check_constant(constant);
  return Local{name, constant.binding, constant.binding->type};
}

Tiers Checker::find_callables(std::string_view name) {
  Tiers tiers;
  for (const std::vector<const Module*>& modules : visible_modules()) {
    std::vector<Callable*> tier;
    for (const Module* module : modules) {
      const auto found = module->callables.find(name);
      if (found == module->callables.end()) continue;
      for (Callable* callable : found->second) {
        if (is_visible(*callable)) tier.push_back(&resolve_signature(*callable));
      }
    }
    if (!tier.empty()) tiers.push_back(std::move(tier));
  }
  return tiers;
}

const Expr* Checker::check_name(const Node& node, const Expectation& expected) {
  if (offer_completions(node.text, nullptr) || is_doubtful(node.text)) return failed(node.span);
  const std::optional<Local> variable = find_variable(node.text);
  const bool is_data = variable && variable->type != nullptr && variable->type->kind != TypeKind::kFunction;
  // As in a call, data does not hide a function where only a function will do.
  if (variable && !(is_data && expected.wants_function())) return use_variable(*variable, node.span);
  if (node.text == "None") {
    return make(types_.make(TypeKind::kOption, {types_.fresh(blamed(node.span), Origin::kEmptyValue)}),
                node.span, typed::Construct{});
  }
  if (!find_callables(node.text).empty() &&
      (expected.wants_function() || expected.use == Expectation::Use::kDataOrFunction)) {
    return check_function_name(node, expected);
  }
  if (variable) return use_variable(*variable, node.span);
  report_unknown_name(node);
  return failed(node.span);
}

const Expr* Checker::use_variable(const Local& variable, Span span) {
  const Binding& binding = *variable.binding;
  // The order of statements is checked last, and reports a variable that is read before it has a type.
  const Type* type = variable.type != nullptr ? variable.type : plain(TypeKind::kError);
  if (binding.is_top_level && here_.in_function && binding.is_mutable) {
    error(span, fmt::format("a `fn` cannot see the top-level `var` `{}`", binding.name))
        .note(binding.span, "it is declared here")
        .hint("pass it as an argument, or declare it with `let`");
    return failed(span);
  }
  if (binding.is_top_level && here_.in_function && holds(type, TypeKind::kVariable)) {
    unsettled_.error(binding.span, fmt::format("nothing settles the type of `{}`", binding.name))
        .hint(fmt::format("a `fn` reads it, so add an annotation: `let {}: {} = ...`", binding.name,
                          describe(type)));
    types_.unify(type, plain(TypeKind::kError));
  }
  note_variable(span, binding, type);
  const Expr* use = make(type, span, typed::VariableUse{&binding});
  here_.region->values.push_back(use);
  if (binding.function != nullptr)
    here_.region->edges.push_back({Region::Edge::Kind::kMention, binding.function, use->span});
  return use;
}

void Checker::report_unknown_name(const Node& node) {
  const auto later = here_.module->globals.find(node.text);
  if (later != here_.module->globals.end() && !here_.module->is_library) {
    error(node.span, fmt::format("`{}` is used above its declaration", node.text))
        .note(later->second.front().binding->span, "it is declared here")
        .hint(here_.in_function ? "a `fn` sees only the `let`s above it; move the `fn` below that line" : "");
    return;
  }
  for (const Module* import : here_.module->imports) {
    const auto hidden = import->globals.find(node.text);
    if (hidden == import->globals.end()) continue;
    error(node.span, fmt::format("`{}` is private to the file that declares it", node.text))
        .note(hidden->second.front().binding->span, "it is declared here")
        .hint("an import brings in only `fn`s and `record`s; add a `fn` that gives its value");
    return;
  }
  std::string hint(hint_for_foreign_value(node.text));
  if (hint.empty() && !find_callables(node.text).empty()) {
    error(node.span, fmt::format("`{}` is a function, and there is no value of that name", node.text))
        .hint(fmt::format("to call it, write `{}(...)`", node.text));
    return;
  }
  if (hint.empty()) hint = did_you_mean(node.text, variable_names());
  error(node.span, fmt::format("there is no `{}` here", node.text)).hint(hint);
}

std::vector<std::string_view> Checker::variable_names() {
  std::vector<std::string_view> names;
  for (const Local& local : here_.locals) names.push_back(local.name);
  for (const std::vector<const Module*>& tier : visible_modules()) {
    for (const auto& [name, globals] : tier.front()->globals) {
      if (find_variable(name)) names.push_back(name);
    }
  }
  return names;
}

std::vector<Callable*> Checker::visible_callables() {
  std::vector<Callable*> callables;
  for (const std::vector<const Module*>& tier : visible_modules()) {
    for (const Module* module : tier) {
      std::ranges::copy_if(module->declared, std::back_inserter(callables),
                           [&](const Callable* callable) { return is_visible(*callable); });
    }
  }
  return callables;
}

bool Checker::is_method_of(Callable& callable, const Type* receiver) {
  if (callable.kind != Callable::Kind::kFunction || resolve_signature(callable).parameters.empty())
    return false;
  return could_match(callable.parameters[0].type, receiver, callable.generics);
}

}  // namespace pipec::check
