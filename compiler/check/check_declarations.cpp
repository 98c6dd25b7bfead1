// The signatures and bodies of functions, records, and the library's constants.
#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "compiler/check/checker.h"
#include "compiler/check/describe.h"

namespace pipec::check {
namespace {

constexpr std::size_t kMaxParameters = 1000;

constexpr std::pair<std::string_view, Need> kBounds[] = {
    {"Number", kNumber}, {"Key", kKey}, {"Ordered", kOrdered}, {"Data", kData}, {"Flat", kFlat}};

constexpr std::pair<std::string_view, bool typed::Attributes::*> kFlags[] = {
    {"intrinsic", &typed::Attributes::intrinsic}, {"mutates", &typed::Attributes::mutates},
    {"fails", &typed::Attributes::fails},         {"prints", &typed::Attributes::prints},
    {"driver", &typed::Attributes::driver},       {"effect", &typed::Attributes::effect}};

/// Whether two types differ only in the names of type parameters.
bool alike(const Type* a, const Type* b) {
  if (a->kind != b->kind || a->record != b->record || a->kind == TypeKind::kError) return false;
  return a->kind == TypeKind::kParameter ? is_number(a) == is_number(b)
                                         : std::ranges::equal(a->parts, b->parts, alike);
}

Types own_generics(const Callable& callable) {
  Types types;
  for (const Generic* generic : callable.generics) types.push_back(generic->type);
  return types;
}

}  // namespace

Checker::Context Checker::context_of(const Callable& callable, const Types& type_arguments) {
  Context context{.module = callable.module,
                  .position = callable.declaration->span.begin,
                  .in_function = true,
                  .region = callable.region};
  for (std::size_t i = 0; i < type_arguments.size(); ++i)
    context.type_names.emplace_back(callable.generics[i]->name, type_arguments[i]);
  return context;
}

Callable& Checker::resolve_signature(Callable& callable) {
  if (callable.signature != Progress::kNotStarted) return callable;
  callable.signature = Progress::kStarted;
  const Within within(*this, context_of(callable, {}));
  reject_attributes(*callable.declaration);
  ++depth_;
  if (callable.kind == Callable::Kind::kConstructor) {
    resolve_record(callable);
  } else {
    resolve_function(callable);
  }
  --depth_;
  callable.signature = Progress::kDone;
  return callable;
}

void Checker::reject_attributes(const Node& declaration) {
  const ast::Nodes attributes = declaration.children[0]->children;
  if (!here_.module->is_library && !attributes.empty())
    error(attributes[0]->span, "only the standard library may use attributes");
}

void Checker::resolve_record(Callable& constructor) {
  const auto [attributes, name, fields] = constructor.declaration->parts<3>();
  if (is_built_in_type(name->text))
    error(name->span, fmt::format("`{}` is the name of a built-in type", name->text));
  RecordInfo& record =
      records_.emplace_back(typed::Record{.name = std::string(name->text), .span = name->span});
  std::unordered_set<std::string_view> names;
  for (const Node* field : fields->children) {
    const auto [field_name, annotation] = field->parts<2>();
    if (!names.insert(field_name->text).second)
      error(field_name->span, fmt::format("there is already a field `{}`", field_name->text));
    const Type* type = resolve_type(*annotation);
    const Extent extent = measure(type);
    record.extent = {record.extent.size + extent.size, std::max(record.extent.depth, extent.depth)};
    constructor.parameters.push_back({field_name->text, type});
    note_field(field_name->span,
               record.fields.emplace_back(std::string(field_name->text), type, field_name->span));
  }
  constructor.result = within_limits(types_.make(record), name->span);
}

void Checker::resolve_function(Callable& callable) {
  const auto [attributes, name, generics, parameters, result, body] = callable.declaration->parts<6>();
  typed::Function& function =
      functions_.emplace_back(typed::Function{.name = std::string(name->text), .span = name->span});
  callable.function = &function;
  callable.region = &regions_.emplace_back(Region{.function = &function});
  resolve_attributes(callable);
  if (std::max(generics->children.size(), parameters->children.size()) > kMaxParameters) {
    error(name->span, fmt::format("`{}` has more than {} parameters", name->text, kMaxParameters))
        .hint("gather them in a record or a List");
    doubtful_names_.insert(name->text);
    function.result = callable.result = plain(TypeKind::kError);
    callable.body = Progress::kDone;
    return;
  }
  resolve_generics(callable, *generics);
  resolve_parameters(callable, *parameters);
  if (result != nullptr) callable.result = resolve_type(*result);
  if (body == nullptr && !function.attributes.intrinsic && function.attributes.native.empty()) {
    error(name->span, fmt::format("`{}` has no body", name->text))
        .hint("follow it, on the same line, with `= value` or `{`");
    callable.result = plain(TypeKind::kError);
  }
  if (body == nullptr && callable.result == nullptr) callable.result = plain(TypeKind::kUnit);
  function.result = callable.result;
}

void Checker::resolve_attributes(Callable& callable) {
  typed::Attributes& attributes = callable.function->attributes;
  for (const Node* attribute : callable.declaration->children[0]->children) {
    const auto* flag =
        std::ranges::find(kFlags, attribute->text, [](const auto& entry) { return entry.first; });
    const bool has_argument = !attribute->children.empty();
    if (flag != std::end(kFlags)) {
      attributes.*flag->second = true;
    } else if (attribute->text == "native" && has_argument) {
      attributes.native = attribute->children[0]->text;
    } else if (attribute->text != "private" && attribute->text != "allowsPrinting" &&
               (attribute->text != "pattern" || !has_argument)) {
      error(attribute->span, "there is no such attribute");
    }
  }
}

void Checker::resolve_generics(Callable& callable, const Node& declarations) {
  for (const Node* declaration : declarations.children) {
    const auto has_its_name = [&](const Generic* other) { return other->name == declaration->text; };
    if (std::ranges::any_of(callable.generics, has_its_name) || is_built_in_type(declaration->text)) {
      error(declaration->span, fmt::format("there is already a type `{}`", declaration->text));
    }
    Generic& generic = generics_.emplace_back(typed::TypeParameter{std::string(declaration->text)});
    generic.type = types_.make(generic);
    callable.generics.push_back(&generic);
    callable.function->type_parameters.push_back(&generic);
    here_.type_names.emplace_back(declaration->text, generic.type);
  }
  for (std::size_t i = 0; i < callable.generics.size(); ++i) {
    for (const Node* bound : declarations.children[i]->children) {
      const auto* known =
          std::ranges::find(kBounds, bound->text, [](const auto& entry) { return entry.first; });
      if (known != std::end(kBounds) && bound->children.empty()) {
        callable.generics[i]->needs |= known->second;
      } else if (bound->text == "Iterable" && bound->children.size() == 1 && here_.module->is_library) {
        callable.generics[i]->element = resolve_type(*bound->children[0]);
      } else {
        error(bound->span, fmt::format("there is no bound `{}`", text_of(bound->span)))
            .hint("`Number` admits Int and Float; a plain `T` can be compared, printed and used as a key");
      }
    }
  }
}

void Checker::resolve_parameters(Callable& callable, const Node& declarations) {
  std::unordered_set<std::string_view> names;
  for (const Node* declaration : declarations.children) {
    const auto [name, annotation, default_value] = declaration->parts<3>();
    if (name->text != "_" && !names.insert(name->text).second)
      error(name->span, fmt::format("there is already a parameter `{}`", name->text));
    Binding& variable = new_binding(name->text, resolve_type(*annotation, true), name->span);
    variable.is_parameter = true;
    variable.is_mutable = callable.parameters.empty() && callable.function->attributes.mutates;
    if (variable.type->kind == TypeKind::kFunction) {
      Region& value = regions_.emplace_back(Region{.is_parameter = true});
      const bool is_rdd_operation = here_.module->is_library && !callable.parameters.empty() &&
                                    callable.parameters[0].type->kind == TypeKind::kRdd;
      if (is_rdd_operation) {
        value.placement = ast::find_attribute(*callable.declaration, "allowsPrinting") != nullptr
                              ? Placement::kForeach
                              : Placement::kRows;
        value.placement_is_declared = true;
      }
      variable.function = &value;
    }
    note_variable(name->span, variable, variable.type);
    callable.parameters.push_back({name->text, variable.type, default_value, &variable});
    callable.function->parameters.push_back(&variable);
    callable.region->parameters.push_back(variable.function);
  }
}

void Checker::check_body(Callable& callable) {
  const Node* body = callable.declaration->children[5];
  if (callable.body != Progress::kNotStarted || body == nullptr) return;
  callable.body = Progress::kStarted;
  const Within within(*this, context_of(callable, own_generics(callable)));
  const std::size_t first_variable = types_.open_variables().size();
  for (const Callable::Parameter& parameter : callable.parameters)
    here_.locals.push_back({parameter.name, parameter.variable, parameter.type});

  const Type* result = callable.result != nullptr ? callable.result : types_.fresh(callable.function->span);
  callable.function->body = check_function_body(*body, {result, " as the result of `{}`", {callable.name}});
  settle_variables(first_variable);
  callable.function->result = callable.result = result;
  callable.body = Progress::kDone;
  if (!callable.module->is_library) bodies_.push_back(callable.region);
}

/// A default is checked at each call that uses it. This finds its errors when there is no such call.
void Checker::check_defaults(Callable& callable) {
  const Within within(*this, {.module = callable.module, .region = &regions_.emplace_back()});
  for (std::size_t i = 0; i < callable.parameters.size(); ++i) {
    const Callable::Parameter& parameter = callable.parameters[i];
    if (parameter.default_value == nullptr || holds(parameter.type, TypeKind::kParameter)) continue;
    check_default(callable, i, own_generics(callable), parameter.default_value->span);
  }
}

void Checker::check_overloads(const std::vector<Callable*>& overloads) {
  for (auto later = overloads.begin(); later != overloads.end(); ++later) {
    const std::vector<Callable::Parameter>& parameters = (*later)->parameters;
    const auto earlier = std::find_if(overloads.begin(), later, [&](const Callable* other) {
      return other->parameters.size() == parameters.size() &&
             (parameters.empty() || alike(other->parameters[0].type, parameters[0].type));
    });
    if (earlier == later) continue;
    error((*later)->declaration->children[1]->span,
          fmt::format("there is already a `{}` with such parameters", (*later)->name))
        .note((*earlier)->declaration->children[1]->span, "it is declared here")
        .hint(
            "functions of one name must differ in the type of their first parameter, or in how many "
            "parameters they take");
  }
}

void Checker::check_constant(const Global& constant) {
  Binding& binding = *constant.binding;
  if (binding.type != nullptr) return;
  const auto [attributes, name, annotation, value] = constant.declaration->parts<4>();
  const Within within(*this, {.module = &library_, .in_function = true, .region = &regions_.emplace_back()});
  const std::size_t first_variable = types_.open_variables().size();
  binding.constant = check(*value, {annotation != nullptr ? resolve_type(*annotation) : nullptr});
  binding.type = binding.constant->type;
  settle_variables(first_variable);
}

}  // namespace pipec::check
