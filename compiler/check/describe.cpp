#include "compiler/check/describe.h"

#include <fmt/format.h>

#include <array>
#include <span>

namespace pipec::typed {
namespace {

std::string describe_all(std::span<const Type* const> types) {
  std::string text;
  for (const Type* type : types) text += (text.empty() ? "" : ", ") + describe(type);
  return text;
}

std::string pattern_text(const Pattern* pattern) {
  std::string parts;
  for (const Pattern* part : pattern->parts) parts += (parts.empty() ? "" : ", ") + pattern_text(part);
  if (pattern->has_rest) parts += parts.empty() ? ".." : ", ..";
  switch (pattern->kind) {
    case Pattern::Kind::kIgnore:
      return "_";
    case Pattern::Kind::kBind:
      return fmt::format("{}{}: {}", pattern->variable->is_mutable ? "var " : "", pattern->variable->name,
                         describe(pattern->type));
    case Pattern::Kind::kLiteral:
      return std::string(text_of(pattern->span));
    case Pattern::Kind::kTuple:
      return "(" + parts + ")";
    case Pattern::Kind::kSome:
      return "Some(" + parts + ")";
    case Pattern::Kind::kNone:
      return "None";
    case Pattern::Kind::kList:
      return "[" + parts + "]";
  }
  return "";
}

/// A node's line, without its type, and the nodes below it. Null ones are left out.
struct Outline {
  std::string label;
  std::vector<const Expr*> children;
};

std::vector<const Expr*> values_of(const std::vector<Argument>& arguments,
                                   std::vector<const Expr*> values = {}) {
  for (const Argument& argument : arguments) {
    if (!argument.is_default) values.push_back(argument.value);
  }
  return values;
}

std::string instance_name(const Function* function, const std::vector<const Type*>& types) {
  return types.empty() ? function->name : fmt::format("{}[{}]", function->name, describe_all(types));
}

struct Outliner {
  Outline operator()(const Literal& node) const {
    if (const auto* text = std::get_if<std::string>(&node.value)) return {fmt::format("{:?}", *text)};
    return {std::visit([](const auto& number) { return fmt::to_string(number); }, node.value)};
  }
  Outline operator()(const Interpolation& node) const { return {"interpolate", node.parts}; }
  Outline operator()(const VariableUse& node) const { return {node.variable->name}; }
  Outline operator()(const Construct& node) const {
    return {"construct", values_of(node.arguments, {node.original})};
  }
  Outline operator()(const FieldAccess& node) const {
    return {fmt::format("field {}", node.index), {node.object}};
  }
  Outline operator()(const Index& node) const { return {"index", {node.object, node.index}}; }
  Outline operator()(const Unary& node) const {
    constexpr std::array kLabels = {"negate", "not", "convert"};
    return {kLabels[static_cast<std::size_t>(node.op)], {node.operand}};
  }
  Outline operator()(const Binary& node) const {
    return {std::string(symbol_of(node.op)), {node.left, node.right}};
  }
  Outline operator()(const Call& node) const {
    return {"call " + instance_name(node.function, node.type_arguments), values_of(node.arguments)};
  }
  Outline operator()(const Apply& node) const {
    Outline outline{"apply", node.arguments};
    outline.children.insert(outline.children.begin(), node.function);
    return outline;
  }
  Outline operator()(const Lambda& node) const {
    const Pattern parameters{.kind = Pattern::Kind::kTuple, .parts = node.parameters};
    return {"lambda " + pattern_text(&parameters), {node.body}};
  }
  Outline operator()(const Block& node) const { return {"block", node.statements}; }
  Outline operator()(const Bind& node) const { return {"bind " + pattern_text(node.pattern), {node.value}}; }
  Outline operator()(const Assign& node) const {
    return {fmt::format("{}=", node.is_compound ? symbol_of(node.op) : ""), {node.place, node.value}};
  }
  Outline operator()(const If& node) const { return {"if", {node.condition, node.then, node.otherwise}}; }
  Outline operator()(const Match& node) const {
    Outline outline{"match", {node.subject}};
    for (const Match::Arm& arm : node.arms) {
      outline.label += fmt::format(" | {}{}", pattern_text(arm.pattern), arm.guard != nullptr ? " if" : "");
      outline.children.insert(outline.children.end(), {arm.guard, arm.body});
    }
    return outline;
  }
  Outline operator()(const For& node) const {
    return {"for " + pattern_text(node.pattern), {node.collection, node.body}};
  }
  Outline operator()(const While& node) const { return {"while", {node.condition, node.body}}; }
  Outline operator()(const Jump& node) const {
    constexpr std::array kLabels = {"break", "continue", "return"};
    return {kLabels[static_cast<std::size_t>(node.kind)], {node.value}};
  }
};

void print_expr(const Expr* expr, std::size_t depth, std::string& out) {
  if (expr == nullptr) return;
  const Outline outline = std::visit(Outliner{}, expr->node);
  out += fmt::format("{:{}}{} :: {}\n", "", 2 * depth, outline.label, describe(expr->type));
  for (const Expr* child : outline.children) print_expr(child, depth + 1, out);
}

void print_function(const Function& function, std::string& out) {
  std::string generics;
  for (const TypeParameter* generic : function.type_parameters)
    generics += (generics.empty() ? "[" : ", ") + generic->name;
  std::string parameters;
  for (const Variable* parameter : function.parameters) {
    parameters +=
        fmt::format("{}{}: {}", parameters.empty() ? "" : ", ", parameter->name, describe(parameter->type));
  }
  out += fmt::format("fn {}{}{}({}): {}\n", function.name, generics, generics.empty() ? "" : "]", parameters,
                     describe(function.result));
  print_expr(function.body, 1, out);
}

}  // namespace

std::string_view name_of(TypeKind kind) {
  constexpr std::array kNames = {"Unit", "Bool", "Int",    "Float", "Date", "Timestamp", "String",
                                 "",     "",     "Option", "List",  "Map",  "Set",       "Desc",
                                 "RDD",  "",     "",       "Never", "_",    "_"};
  static_assert(kNames.size() == static_cast<std::size_t>(TypeKind::kError) + 1);
  return kNames[static_cast<std::size_t>(kind)];
}

std::string_view symbol_of(BinaryOperator op) {
  constexpr std::array kSymbols = {"+",  "-", "*",  "/",  "%",  "..", "??", "<",
                                   "<=", ">", ">=", "==", "!=", "&&", "||"};
  static_assert(kSymbols.size() == static_cast<std::size_t>(BinaryOperator::kOr) + 1);
  return kSymbols[static_cast<std::size_t>(op)];
}

std::string describe(const Type* type) {
  const std::span<const Type* const> parts = type->parts;
  switch (type->kind) {
    case TypeKind::kTuple:
      return fmt::format("({})", describe_all(parts));
    case TypeKind::kRecord:
      return type->record->name;
    case TypeKind::kParameter:
      return type->parameter->name;
    case TypeKind::kFunction:
      return fmt::format("({}) => {}", describe_all(parts.first(parts.size() - 1)), describe(parts.back()));
    default:
      return parts.empty() ? std::string(name_of(type->kind))
                           : fmt::format("{}[{}]", name_of(type->kind), describe_all(parts));
  }
}

std::string print(const Program& program) {
  std::string out;
  for (const JobParameter& parameter : program.parameters) {
    out += fmt::format("param {}: {}\n", parameter.variable->name, describe(parameter.variable->type));
    print_expr(parameter.default_value, 1, out);
  }
  for (const Function* function : program.functions) print_function(*function, out);
  for (const Expr* statement : program.statements) print_expr(statement, 0, out);
  return out;
}

}  // namespace pipec::typed
