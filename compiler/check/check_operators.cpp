// Operators and assignment.
#include <fmt/format.h>

#include "compiler/check/checker.h"
#include "compiler/check/describe.h"

namespace pipec::check {
namespace {

using Operator = typed::BinaryOperator;

Operator operator_named(std::string_view symbol) {
  auto op = Operator::kAdd;
  while (symbol_of(op) != symbol) op = static_cast<Operator>(static_cast<int>(op) + 1);
  return op;
}

bool is_arithmetic(Operator op) {
  return op <= Operator::kRemainder;
}

std::string hint_for_operands(Operator op, const Type* left, const Type* right) {
  const auto either = [&](TypeKind kind) { return left->kind == kind || right->kind == kind; };
  const bool is_sum = op == Operator::kAdd;
  if (either(TypeKind::kOption) && left->kind != right->kind)
    return "an Option may be missing; give it a fallback first, as in `(option ?? 0)`";
  if (either(TypeKind::kRdd)) return is_sum ? "join two RDDs with `union`" : "use `map` to work on each row";
  if (either(TypeKind::kString) && is_sum)
    return "put values into text with \"${...}\", or parse the text with `toInt()`";
  if (either(TypeKind::kString) && op == Operator::kMultiply)
    return "repeat a String with `repeat(n)`, or parse it with `toInt()`";
  if (either(TypeKind::kString) && (is_number(left) || is_number(right)))
    return "parse the text with `toInt()` or `toFloat()`";
  if (either(TypeKind::kString) && either(TypeKind::kDate)) return "parse the text with `toDate()`";
  if (either(TypeKind::kList) && is_sum && left->kind != right->kind)
    return "add one item with `items + [x]`, or `push(x)` on a `var`";
  if (either(TypeKind::kDate) && is_arithmetic(op)) return "use `plusDays(n)` or `daysUntil(other)`";
  if (either(TypeKind::kTimestamp) && is_arithmetic(op)) return "use `plusSeconds(n)` or `epochSeconds()`";
  if (left->kind == TypeKind::kBool && !is_arithmetic(op))
    return "comparisons do not chain; write `a < b && b < c`";
  if (is_number(left) && is_number(right)) return "convert both with `toFloat()`";
  if (left->kind == TypeKind::kParameter && is_arithmetic(op))
    return fmt::format("declare it as `[{}: Number]`", describe(left));
  return "";
}

}  // namespace

const Expr* Checker::check_unary(const Node& node) {
  if (node.text == "!") {
    return make(plain(TypeKind::kBool), node.span,
                typed::Unary{typed::UnaryOperator::kNot,
                             check(*node.children[0], {plain(TypeKind::kBool), " after `!`"})});
  }
  const Expr* operand = check(*node.children[0]);
  const Type* type = value_type(operand);
  if (type->kind == TypeKind::kVariable) {
    require_needs(type, kNumber, node.span, "-");
  } else if (!is_number(type) && type->kind != TypeKind::kError) {
    error(node.span, fmt::format("`-` needs a number, but has `{}`", describe(type)))
        .hint("to sort in reverse order, write `desc(key)`");
    return failed(node.span);
  }
  return make(type, node.span, typed::Unary{typed::UnaryOperator::kNegate, operand});
}

const Expr* Checker::check_binary(const Node& node) {
  const auto [left, right] = node.parts<2>();
  const Operator op = operator_named(node.text);
  if (op == Operator::kFallback) return check_fallback(node);
  if (op == Operator::kAnd || op == Operator::kOr || op == Operator::kRange) {
    const Type* operand = plain(op == Operator::kRange ? TypeKind::kInt : TypeKind::kBool);
    const Expectation expected{operand, " beside `{}`", {node.text}};
    return make(op == Operator::kRange ? types_.make(TypeKind::kList, {operand}) : operand, node.span,
                typed::Binary{op, check(*left, expected), check(*right, expected)});
  }
  typed::Binary operation{op, check(*left), check(*right)};
  const Type* operands = match_operands(operation, node.span);
  if (is_arithmetic(op)) return make(operands, node.span, operation);
  require_needs(operands, op == Operator::kEqual || op == Operator::kNotEqual ? kData : kOrdered, node.span,
                node.text);
  return make(plain(TypeKind::kBool), node.span, operation);
}

const Expr* Checker::check_fallback(const Node& node) {
  const auto [left, right] = node.parts<2>();
  const Type* value = types_.fresh(blamed(node.span));
  const Expr* option = check(*left);
  if (!types_.unify(value_type(option), types_.make(TypeKind::kOption, {value}))) {
    error(left->span, fmt::format("`??` needs an Option, but this is `{}`, which is never missing",
                                  describe(option->type)))
        .hint(std::holds_alternative<typed::Index>(option->node)
                  ? "where an item may be missing, write `items.get(key) ?? fallback`"
                  : "");
    types_.unify(value, plain(TypeKind::kError));
  }
  return make(value, node.span,
              typed::Binary{Operator::kFallback, option, check(*right, {value, " as the fallback"})});
}

/// Gives both operands one type, by converting a number if need be, and returns it.
const Type* Checker::match_operands(typed::Binary& operation, Span span) {
  const Type* left = value_type(operation.left);
  const Type* right = value_type(operation.right);
  const auto convert = [&](const Expr*& operand, const Type* type) {
    operand = make(type, operand->span, typed::Unary{typed::UnaryOperator::kIntToFloat, operand});
    return type;
  };
  if (is_number(left) && is_number(right) && left->kind != right->kind) {
    const bool widens_left = left->kind == TypeKind::kInt || right->kind == TypeKind::kFloat;
    return widens_left ? convert(operation.left, right) : convert(operation.right, left);
  }
  if (holds(left, TypeKind::kError) || holds(right, TypeKind::kError)) return plain(TypeKind::kError);

  // Beside a number, what is not yet known is taken to be of the same type, though it may turn out the other.
  const bool guesses = (left->kind == TypeKind::kVariable && is_number(right)) ||
                       (right->kind == TypeKind::kVariable && is_number(left));
  if (guesses && postpones_early_use()) return types_.fresh(span);

  const Operator op = operation.op;
  if (could_match(left, right) && types_.unify(left, right)) {
    if (!is_arithmetic(op) || (op == Operator::kAdd ? can_be_added(left) : is_number(left))) return left;
    if (left->kind == TypeKind::kVariable) {
      require_needs(left, op == Operator::kAdd ? kAddable : kNumber, span, symbol_of(op));
      return left;
    }
  }
  error(span,
        fmt::format("`{}` cannot {} `{}` {} `{}`", symbol_of(op), is_arithmetic(op) ? "take" : "compare",
                    describe(left), is_arithmetic(op) ? "and" : "with", describe(right)))
      .hint(hint_for_operands(op, left, right));
  return plain(TypeKind::kError);
}

const Expr* Checker::check_assignment(const Node& node) {
  const auto [place_node, value_node] = node.parts<2>();
  typed::Assign assignment{check(*place_node)};
  require_place(*assignment.place, "assign to");
  const Expectation expected{value_type(assignment.place), " for `{}`", {text_of(place_node->span)}};
  if (node.text == "=") {
    assignment.value = check(*value_node, expected);
  } else {
    typed::Binary operation{operator_named(node.text.substr(0, 1)), assignment.place, check(*value_node)};
    match_operands(operation, node.span);
    if (operation.left != assignment.place) report_mismatch(*operation.right, expected, value_node->span);
    assignment = {assignment.place, operation.right, true, operation.op};
  }
  return make(plain(TypeKind::kUnit), node.span, assignment);
}

/// `change` completes "cannot ...".
void Checker::require_place(const Expr& place, std::string_view change) {
  const Expr* root = &place;
  while (true) {
    if (const auto* field = std::get_if<typed::FieldAccess>(&root->node)) {
      root = field->object;
    } else if (const auto* index = std::get_if<typed::Index>(&root->node)) {
      root = index->object;
    } else {
      break;
    }
  }
  if (root->type->kind == TypeKind::kError) return;
  const auto* use = std::get_if<typed::VariableUse>(&root->node);
  if (use == nullptr) {
    error(place.span, fmt::format("cannot {} this, which is not a `var` or a part of one", change))
        .hint(std::holds_alternative<typed::Construct>(place.node) && place.type->kind == TypeKind::kTuple
                  ? "assign to each name in turn, or bind new ones with `let (a, b) = ...`"
                  : "");
    return;
  }
  const auto& binding = *static_cast<const Binding*>(use->variable);
  if (!binding.is_mutable) {
    error(root->span, fmt::format("cannot {} `{}`, which is not a `var`", change, binding.name))
        .note(binding.span, "it is declared here")
        .hint(fmt::format("{1}change a copy: `var {0} = {0}`", binding.name,
                          binding.is_parameter ? "" : "declare it with `var`, or "));
  } else if (binding.lambda_depth < here_.lambda_depth) {
    error(root->span, fmt::format("a lambda cannot {} `{}`, a `var` that it captured", change, binding.name))
        .hint(
            "a lambda sees only a copy; compute the value with `sum`, `fold` or `aggregate`, count with a "
            "`counter`, or use a `for` loop");
  }
}

}  // namespace pipec::check
