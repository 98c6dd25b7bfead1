// Files and their top-level statements.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/check/checker.h"
#include "compiler/check/describe.h"

namespace pipec::check {
namespace {

using ast::Kind;

/// Default arguments are checked anew at each call, so a short program can ask for very many expressions.
constexpr std::size_t kMaxExpressions = 1'000'000;

bool can_be_option(const Type* type) {
  if (type->kind == TypeKind::kList || type->kind == TypeKind::kOption) type = type->parts[0];
  constexpr std::array kKinds = {TypeKind::kString, TypeKind::kInt,  TypeKind::kFloat,
                                 TypeKind::kBool,   TypeKind::kDate, TypeKind::kError};
  return std::ranges::contains(kKinds, type->kind);
}

std::string hint_for_unsettled(const TypeStore::Variable& variable) {
  const std::string_view text = text_of(variable.span);
  if (variable.origin == Origin::kLambdaParameter) return "annotate the parameter, as in `(x: Int) => x + 1`";
  if (text.starts_with("None")) return "add an annotation, as in `let best: Option[Int] = None`";
  if (text.starts_with("Map")) return "add an annotation, as in `let counts: Map[String, Int] = Map()`";
  if (text.starts_with("Set")) return "add an annotation, as in `let seen: Set[Int] = Set()`";
  if (text.starts_with("[")) return "add an annotation, as in `let xs: List[Int] = []`";
  return fmt::format("name the type, as in `{}[Sale](...)`, or add an annotation to the result", text);
}

}  // namespace

Checker::Checker(ast::Nodes library_files) {
  declare_built_ins();
  for (const Node* file : library_files) {
    for (const Node* statement : file->children) declare(library_, *statement);
  }
}

void Checker::declare_built_ins() {
  const auto declare_constructor = [&](std::string_view name, TypeKind kind,
                                       std::initializer_list<const char*> generics) -> Callable& {
    Callable& callable = callables_.emplace_back(Callable{.kind = Callable::Kind::kConstructor,
                                                          .name = name,
                                                          .module = &library_,
                                                          .signature = Progress::kDone});
    Types parts;
    for (const char* generic_name : generics) {
      Generic& generic = generics_.emplace_back(typed::TypeParameter{generic_name});
      parts.push_back(generic.type = types_.make(generic));
      callable.generics.push_back(&generic);
    }
    callable.result = types_.make(kind, std::move(parts));
    library_.callables[name].push_back(&callable);
    return callable;
  };
  Callable& some = declare_constructor("Some", TypeKind::kOption, {"T"});
  some.parameters.push_back({"value", some.generics[0]->type});
  declare_constructor("Map", TypeKind::kMap, {"K", "V"}).generics[0]->needs = kKey;
  declare_constructor("Set", TypeKind::kSet, {"T"}).generics[0]->needs = kKey;
}

Module& Checker::add_module(const Node& tree, std::vector<const Module*> imports, const Module* previous) {
  Module& module =
      modules_.emplace_back(Module{.tree = &tree, .previous = previous, .imports = std::move(imports)});
  // Parameters have their values before anything runs, so they are also in sight above their declarations.
  for (const Node* statement : tree.children) {
    if (statement->kind != Kind::kJobParameter) continue;
    const Node& name = *statement->children[0]->children[0];
    Binding& binding = new_binding(name.text, nullptr, name.span);
    binding.is_top_level = binding.is_parameter = true;
    binding.doc = statement->text;
    top_level_bindings_[&name] = &binding;
    module.globals[name.text].push_back({&binding, 0});
  }
  for (const Node* statement : tree.children) declare(module, *statement);
  return module;
}

void Checker::declare(Module& module, const Node& statement) {
  if (statement.kind == Kind::kFunction || statement.kind == Kind::kRecord) {
    declare_callable(module, statement);
  } else if (statement.kind == Kind::kLet || statement.kind == Kind::kVar) {
    declare_globals(module, *statement.children[1], statement);
  } else if (statement.kind == Kind::kJobParameter) {
    const Node* name = statement.children[0]->children[0];
    module.globals[name->text].push_back({top_level_bindings_.at(name), statement.span.end});
  }
}

void Checker::declare_callable(Module& module, const Node& declaration) {
  const bool is_record = declaration.kind == Kind::kRecord;
  const Node& name = *declaration.children[1];
  Callable& callable = callables_.emplace_back(
      Callable{.kind = is_record ? Callable::Kind::kConstructor : Callable::Kind::kFunction,
               .name = name.text,
               .declaration = &declaration,
               .module = &module,
               .is_private = ast::find_attribute(declaration, "private") != nullptr});
  module.declared.push_back(&callable);
  if (is_record) {
    const auto [earlier, is_new] = module.records.try_emplace(name.text, &callable);
    if (!is_new) {
      error(name.span, fmt::format("there is already a record `{}`", name.text))
          .note(earlier->second->declaration->children[1]->span, "it is declared here");
      return;
    }
  }
  module.callables[name.text].push_back(&callable);
}

void Checker::declare_globals(Module& module, const Node& pattern, const Node& statement) {
  if (pattern.kind == Kind::kInterpolation) return;  // Its names are uses, and it is no pattern.
  if (pattern.kind != Kind::kName) {
    for (const Node* part : pattern.children) declare_globals(module, *part, statement);
    return;
  }
  if (pattern.text == "None") return;
  Binding& binding = new_binding(pattern.text, nullptr, pattern.span);
  binding.doc = statement.text;
  if (module.is_library) {
    module.globals[pattern.text].push_back({&binding, 0, &statement});
    return;
  }
  binding.is_top_level = true;
  binding.is_mutable = statement.kind == Kind::kVar;
  top_level_bindings_[&pattern] = &binding;
  module.globals[pattern.text].push_back({&binding, statement.span.end});
}

Checker::Context Checker::top_level_context(const Module& module, const Node& statement) {
  Region& region = regions_.emplace_back(Region{.order = next_order_++});
  statements_.push_back(&region);
  return {.module = &module, .position = statement.span.begin, .region = &region};
}

typed::JobParameter Checker::check_job_parameter(const Node& statement) {
  const auto [name, annotation, default_value] = statement.children[0]->parts<3>();
  const Type* type = resolve_type(*annotation);
  if (!can_be_option(type)) {
    error(annotation->span, fmt::format("a `param` cannot be `{}`", describe(type)))
        .hint("it may be a String, Int, Float, Bool or Date, or a List or an Option of one of those");
  }
  const Expr* value =
      default_value != nullptr ? check(*default_value, {type, " for `{}`", {name->text}}) : nullptr;
  Binding& binding = *top_level_bindings_.at(name);
  binding.type = type;
  binding.order = here_.region->order;
  note_variable(name->span, binding, type);
  return {&binding, value, std::string(statement.text)};
}

typed::Program Checker::check_modules(std::span<Module* const> modules, std::string_view echo) {
  expression_limit_ = expressions_.size() + kMaxExpressions;
  const std::size_t first_variable = types_.open_variables().size();
  typed::Program program;

  std::unordered_map<std::string_view, Span> parameter_names;
  for (const Module* module : modules) {
    for (const Node* statement : module->tree->children) {
      if (statement->kind != Kind::kJobParameter) continue;
      const Within within(*this, top_level_context(*module, *statement));
      const typed::Variable& variable =
          *program.parameters.emplace_back(check_job_parameter(*statement)).variable;
      if (const auto [earlier, is_new] = parameter_names.try_emplace(variable.name, variable.span); !is_new) {
        error(variable.span, fmt::format("there is already a `param` named `{}`", variable.name))
            .note(earlier->second, "it is declared here");
      }
    }
  }

  constexpr std::array kDeclarations = {Kind::kImport, Kind::kJobParameter, Kind::kRecord, Kind::kFunction};
  for (const Module* module : modules) {
    for (const Node* statement : module->tree->children) {
      if (std::ranges::contains(kDeclarations, statement->kind)) continue;
      const Within within(*this, top_level_context(*module, *statement));
      if (statement->kind == Kind::kLet || statement->kind == Kind::kVar) {
        program.statements.push_back(check_binding(*statement, true));
      } else if (!echo.empty() && statement == modules.back()->tree->children.back()) {
        program.statements.push_back(check_echoed(*statement, *modules.back(), echo));
      } else {
        program.statements.push_back(check(*statement, Expectation::discard()));
      }
    }
  }

  for (const Module* module : modules) check_declarations(*module);
  for (const Callable* callable : modules.back()->declared) {
    if (callable->function != nullptr) program.functions.push_back(callable->function);
  }
  if (!echo.empty()) append_echoes(*modules.back(), program);
  finish(first_variable);
  return program;
}

void Checker::check_whole_library() {
  expression_limit_ = expressions_.size() + kMaxExpressions;
  check_declarations(library_);
  for (const auto& [name, constants] : library_.globals) check_constant(constants.back());
  finish(0);
}

void Checker::check_declarations(const Module& module) {
  for (Callable* callable : module.declared) {
    resolve_signature(*callable);
    if (callable->kind == Callable::Kind::kFunction) {
      check_body(*callable);
      check_defaults(*callable);
    }
    note_callable(callable->declaration->children[1]->span, *callable);
  }
  for (const auto& [name, overloads] : module.callables) check_overloads(overloads);
}

void Checker::finish(std::size_t first_variable) {
  while (!called_.empty()) {
    Callable* callee = called_.back();
    called_.pop_back();
    check_body(*callee);
  }
  settle_variables(first_variable);

  find_globals(std::exchange(bodies_, {}), diagnostics_);
  for (const Region* statement : std::exchange(statements_, {})) check_order(*statement, diagnostics_);
  check_row_functions(std::exchange(handovers_, {}), requirements_, diagnostics_);
  check_requirements(std::exchange(requirements_, {}), diagnostics_);
  if (diagnostics_.empty()) diagnostics_ = unsettled_;
  unsettled_ = {};
}

void Checker::settle_variables(std::size_t first) {
  std::vector<TypeStore::Variable*>& open = types_.open_variables();
  std::stable_sort(open.begin() + static_cast<std::ptrdiff_t>(first), open.end(),
                   [](const auto* a, const auto* b) { return a->origin < b->origin; });
  for (TypeStore::Variable* variable : std::span(open).subspan(first)) {
    if (variable->kind != TypeKind::kVariable) {
      // It may have grown since it was bound, as the variables within it were.
      if (const Type* kept = within_limits(variable, variable->span); kept != variable)
        static_cast<Type&>(*variable) = *kept;
    } else if (variable->origin == Origin::kDiverging) {
      types_.unify(variable, plain(TypeKind::kUnit));
    } else {
      unsettled_.error(variable->span, "nothing settles the type of this")
          .hint(hint_for_unsettled(*variable));
      types_.unify(variable, plain(TypeKind::kError));
    }
  }
  open.resize(first);
}

}  // namespace pipec::check
