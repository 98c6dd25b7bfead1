// Arithmetic, logic, comparison and hashing.
#include <algorithm>

#include "compiler/lineage/lowerer.h"

namespace pipec::ir {

using typed::BinaryOperator;

Value Lowerer::lower(const typed::Expr& expr, const typed::Unary& node) {
  const Reg operand = lower_leaf(*node.operand);
  if (node.op == typed::UnaryOperator::kNegate) return {{builder_.compute(Op::kNegate, {operand})}};
  if (node.op == typed::UnaryOperator::kIntToFloat)
    return {{concrete(expr.type) == float_type() ? to_float(operand) : operand}};
  if (const auto known = known_truths_.find(operand); known != known_truths_.end()) {
    return {{known_truth(!known->second)}};
  }
  return {{builder_.compute(Op::kNot, {operand})}};
}

Reg Lowerer::to_float(Reg number) {
  return module_.is(number, rt::Kind::kFloat) ? number
                                              : builder_.compute(Op::kToFloat, float_type(), {number});
}

Value Lowerer::lower(const typed::Expr& expr, const typed::Binary& node) {
  const Regs left = lower(*node.left).leaves;
  const auto right = [&] { return lower(*node.right); };
  switch (node.op) {
    case BinaryOperator::kAnd:
      return choose(left[0], right, [&] { return Value{{known_truth(false)}}; });
    case BinaryOperator::kOr:
      return choose(left[0], [&] { return Value{{known_truth(true)}}; }, right);
    case BinaryOperator::kFallback: {
      const bool stays_option = concrete(expr.type) == concrete(node.left->type);
      return choose(
          left[0], [&] { return Value{stays_option ? left : slice(left, 1, left.size() - 1)}; }, right);
    }
    case BinaryOperator::kRange:
      return {{builder_.compute(Op::kRange, concrete(expr.type), {left[0], right().leaves[0]})}};
    case BinaryOperator::kAdd:
    case BinaryOperator::kSubtract:
    case BinaryOperator::kMultiply:
    case BinaryOperator::kDivide:
    case BinaryOperator::kRemainder:
      return {{arithmetic(node.op, left[0], right().leaves[0])}};
    default:
      return {{comparison(node.op, concrete(node.left->type), left, right().leaves)}};
  }
}

Reg Lowerer::arithmetic(BinaryOperator op, Reg left, Reg right) {
  const rt::Type* type = module_.type_of(left);
  if (type->kind == rt::Kind::kString) {
    return builder_.call(NativeCall("pipe_string_append").in_out(type, {left}).in(type, {right}))[0];
  }
  if (const auto literal = known_items_.find(right); literal != known_items_.end()) {
    for (const Value& item : literal->second) left = builder_.push(left, item.leaves);
    return left;
  }
  if (type->kind == rt::Kind::kList) {
    return builder_.call(NativeCall("pipe_list_append").type(type).in_out(type, {left}).in(type, {right}))[0];
  }
  static constexpr Op kOps[] = {Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kDivide, Op::kRemainder};
  return builder_.compute(kOps[static_cast<std::size_t>(op)], {left, right});
}

Reg Lowerer::comparison(BinaryOperator op, const rt::Type* type, const Regs& left, const Regs& right) {
  const bool is_scalar = type->kind >= rt::Kind::kBool && type->kind <= rt::Kind::kTimestamp;
  switch (op) {
    case BinaryOperator::kGreater:
      return comparison(BinaryOperator::kLess, type, right, left);
    case BinaryOperator::kGreaterOrEqual:
      return comparison(BinaryOperator::kLessOrEqual, type, right, left);
    case BinaryOperator::kNotEqual:
      return builder_.compute(Op::kNot, {comparison(BinaryOperator::kEqual, type, left, right)});
    case BinaryOperator::kEqual:
      return is_scalar ? builder_.test(Op::kEqual, {left[0], right[0]}) : same_key(left, right);
    case BinaryOperator::kLess:
      return is_scalar ? builder_.test(Op::kLess, {left[0], right[0]}) : sorts_before(type, left, right);
    default:
      return is_scalar ? builder_.test(Op::kLessOrEqual, {left[0], right[0]})
                       : builder_.compute(Op::kNot, {sorts_before(type, right, left)});
  }
}

/// Calls pipe_equal or pipe_compare, or its quicker form for Strings.
Reg Lowerer::compare_references(std::string_view operation, Reg left, Reg right, const rt::Type* result) {
  const rt::Type* type = module_.type_of(left);
  const bool is_string = type == string_type();
  NativeCall call((is_string ? "pipe_string_" : "pipe_") + std::string(operation));
  if (!is_string) call.type(type);
  return builder_.call(call.in(type, {left}).in(type, {right}).returns(result))[0];
}

Reg Lowerer::same_key(const Regs& left, const Regs& right) {
  const auto same_leaf = [&](std::size_t i) {
    return module_.is_reference(left[i]) ? compare_references("equal", left[i], right[i], bool_type())
                                         : builder_.test(Op::kKeyEqual, {left[i], right[i]});
  };
  if (left.size() == 1) return same_leaf(0);
  const Reg same = builder_.variable(builder_.boolean(false));
  const Label differs = module_.new_label();
  builder_.block(differs, [&] {
    for (std::size_t i = 0; i < left.size(); ++i) builder_.exit_unless(same_leaf(i), differs);
    builder_.assign({same}, {builder_.boolean(true)});
  });
  return builder_.variable(same);
}

Reg Lowerer::sorts_before(const rt::Type* type, const Regs& left, const Regs& right) {
  const Reg before = builder_.variable(builder_.boolean(false));
  const Label settled = module_.new_label();
  builder_.block(settled, [&] {
    for (std::size_t i = 0; i < left.size(); ++i) {
      Regs pair = type->leaves[i].descending ? Regs{right[i], left[i]} : Regs{left[i], right[i]};
      if (module_.is_reference(left[i])) {
        pair = {compare_references("compare", pair[0], pair[1], int_type()), builder_.integer(0)};
      }
      builder_.assign({before}, {builder_.test(Op::kKeyLess, pair)});
      if (i + 1 < left.size()) builder_.exit_unless(builder_.test(Op::kKeyEqual, pair), settled);
    }
  });
  return builder_.variable(before);
}

/// The steps of runtime/values/hashing.h, which the runtime takes itself for a large or nested value.
Reg Lowerer::hash_of(const rt::Type* type, const Regs& value) {
  constexpr std::size_t kMostInlinedLeaves = 8;
  const auto is_nested = [](const rt::Type::Leaf& leaf) { return leaf.type != string_type(); };
  if (value.size() > kMostInlinedLeaves || std::ranges::any_of(type->references, is_nested)) {
    return builder_.call(NativeCall("pipe_hash_nested").type(type).in(type, value).returns(int_type()))[0];
  }
  Reg hash = builder_.integer(0);
  for (const Reg leaf : value) {
    const bool is_string = module_.is_reference(leaf);
    NativeCall step(is_string                            ? "pipe_hash_string"
                    : module_.is(leaf, rt::Kind::kFloat) ? "pipe_hash_float"
                                                         : "pipe_hash_word");
    is_string ? step.in(string_type(), {leaf}) : step.scalar(leaf);
    hash = builder_.call(step.scalar(hash).returns(int_type()))[0];
  }
  return hash;
}

}  // namespace pipec::ir
