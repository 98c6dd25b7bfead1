// The functions that stdlib/core.pipe marks `@intrinsic`.
#include <algorithm>
#include <array>
#include <stdexcept>

#include "compiler/lineage/lowerer.h"

namespace pipec::ir {
namespace {

/// Those that are one instruction, with an Int result.
const std::unordered_map<std::string_view, Op>& integer_operations() {
  static const std::unordered_map<std::string_view, Op> operations = {
      {"length", Op::kLength},
      {"byteLength", Op::kLength},
      {"truncate", Op::kTruncate},
      {"rankOf", Op::kRank},
      {"bitAnd", Op::kAnd},
      {"bitOr", Op::kOr},
      {"bitXor", Op::kXor},
      {"shiftBitsLeft", Op::kShiftLeft},
      {"shiftBitsRight", Op::kShiftRight},
      {"shiftBitsRightUnsigned", Op::kShiftRightUnsigned},
      {"trailingZeros", Op::kTrailingZeros},
      {"leadingZeros", Op::kLeadingZeros},
      {"wrappingAdd", Op::kWrappingAdd},
      {"wrappingSubtract", Op::kWrappingSubtract},
      {"wrappingMultiply", Op::kWrappingMultiply},
      {"additionCarry", Op::kCarry},
  };
  return operations;
}

bool adds_its_parameters(const typed::Lambda& lambda) {
  const auto* sum = std::get_if<typed::Binary>(&lambda.body->node);
  if (sum == nullptr || sum->op != typed::BinaryOperator::kAdd) return false;
  const auto* left = std::get_if<typed::VariableUse>(&sum->left->node);
  const auto* right = std::get_if<typed::VariableUse>(&sum->right->node);
  return left != nullptr && right != nullptr &&
         std::ranges::is_permutation(lambda.parameters, std::array{left->variable, right->variable}, {},
                                     &typed::Pattern::variable);
}

Value emitter(Label label) {
  return {.closure = std::make_shared<Closure>(Closure{.emits_to = label})};
}

Instruction transform_of(Module& module, const Invocation& invocation) {
  Instruction transform = new_transform(module, invocation.leaf(0), invocation.types.back().second);
  transform.operation = invocation.origin.operation;
  return transform;
}

}  // namespace

Value Lowerer::call_intrinsic(Invocation& invocation) {
  const std::string& name = invocation.function.name;
  std::vector<Value>& arguments = invocation.arguments;

  if (const auto found = integer_operations().find(name); found != integer_operations().end()) {
    Regs operands;
    for (const Value& argument : arguments) operands.push_back(argument.leaves[0]);
    return {{builder_.compute(found->second, int_type(), operands)}};
  }
  if (name == "fail") {
    builder_.fail(NativeCall("pipe_fail").in(string_type(), arguments[0].leaves));
    throw Diverged{};
  }
  if (name == "push") {
    arguments[0] = {{builder_.push(invocation.leaf(0), arguments[1].leaves)}};
    return {};
  }
  if (name == "mathFunction") {
    return {builder_
                .add({.op = Op::kMath,
                      .results = {module_.new_register(float_type())},
                      .operands = {invocation.leaf(1)},
                      .text = known_texts_.at(invocation.leaf(0))})
                .results};
  }
  if (name == "desc") return arguments[0];
  if (name == "rarely") return {{builder_.compute(Op::kRarely, {invocation.leaf(0)})}};
  if (name == "min" || name == "max") return extreme(invocation, name == "max");
  if (name == "sortsBefore")
    return {{sorts_before(invocation.type(0), arguments[0].leaves, arguments[1].leaves)}};
  if (name == "sameKey") return {{same_key(arguments[0].leaves, arguments[1].leaves)}};
  if (name == "hashLeaves") return {{hash_of(invocation.type(0), arguments[0].leaves)}};
  if (name == "toFloat") return {{to_float(invocation.leaf(0))}};
  if (name == "itemAt") return {builder_.item(invocation.leaf(0), invocation.leaf(1))};
  if (name == "valueAt") {
    const Reg address = builder_.compute(Op::kReinterpret, Module::kAddress, {invocation.leaf(1)});
    return {builder_.read(Op::kLoad, invocation.type(1), address, arguments[0].leaves)};
  }
  if (name == "zeroOf") return {builder_.zero(invocation.type(0))};
  if (name == "sameType") return {{known_truth(invocation.type(0) == invocation.type(1))}};
  if (name == "addsIntegers") {
    return {{known_truth(invocation.type(0) == int_type() &&
                         adds_its_parameters(*arguments[0].closure->lambda))}};
  }
  if (name == "reinterpret") return {reinterpreted(arguments[0].leaves, invocation.type(1))};
  if (name == "detached") return {builder_.detach(arguments[0].leaves, [](const rt::Type*) { return true; })};
  if (name == "detachedFor") return {detached_for(invocation.type(0), arguments[0].leaves)};
  if (name == "generate" || name == "generateExactly") return generate(invocation);
  if (name == "transformRows") return transform_rows(invocation);
  if (name == "scanRows" || name == "foldPartitions") return scan_rows(invocation, name == "foldPartitions");
  if (name == "combineRows") return combine_rows(invocation);
  throw std::logic_error("no such intrinsic: " + name);
}

Reg Lowerer::known_truth(bool value) {
  const Reg reg = builder_.boolean(value);
  known_truths_[reg] = value;
  return reg;
}

Regs Lowerer::reinterpreted(Regs value, const rt::Type* type) {
  for (std::size_t i = 0; i < value.size(); ++i) {
    const rt::Type* wanted = type->leaves.at(i).type;
    if (module_.type_of(value[i]) != wanted)
      value[i] = builder_.compute(Op::kReinterpret, wanted, {value[i]});
  }
  return value;
}

/// A state that is not deep is cheaper to detach after it has changed, which `outline_kernels` sees to.
Regs Lowerer::detached_for(const rt::Type* state, const Regs& value) {
  const bool has_depth = std::ranges::any_of(state->references, is_deep, &rt::Type::Leaf::type);
  return builder_.detach(value, [&](const rt::Type*) { return has_depth; });
}

Value Lowerer::extreme(const Invocation& invocation, bool greatest) {
  const rt::Type* type = invocation.type(0);
  const Value& first = invocation.arguments[0];
  const Value& second = invocation.arguments[1];
  if (type->leaves.size() == 1 && type->is_plain() && !type->leaves[0].descending) {
    return {{builder_.compute(greatest ? Op::kMax : Op::kMin, {first.leaves[0], second.leaves[0]})}};
  }
  const Reg second_wins = greatest ? sorts_before(type, first.leaves, second.leaves)
                                   : sorts_before(type, second.leaves, first.leaves);
  return choose(second_wins, [&] { return second; }, [&] { return first; });
}

Value Lowerer::generate(const Invocation& invocation) {
  Instruction list{.op = Op::kGenerate,
                   .results = {module_.new_register(rt::Type::of(rt::Kind::kList, {invocation.type(0)}))},
                   .label = module_.new_label()};
  if (invocation.arguments.size() == 2) list.operands = {invocation.leaf(0)};
  list.regions.push_back(
      contained_region({}, [&] { apply(invocation.arguments.back(), {emitter(list.label)}); }));
  return {builder_.add(std::move(list)).results};
}

Value Lowerer::transform_rows(const Invocation& invocation) {
  Instruction node = transform_of(module_, invocation);
  const Regs row = module_.new_registers(invocation.type(0));
  node.regions[kStep] =
      contained_region(row, [&] { apply(invocation.arguments[1], {{row}, emitter(node.label)}); });
  return {builder_.add(std::move(node)).results};
}

Value Lowerer::scan_rows(const Invocation& invocation, bool emits_state) {
  Instruction node = transform_of(module_, invocation);
  node.state = module_.new_registers(invocation.type(1));
  const Regs partition = node.regions[kStart].parameters;
  const Regs row = module_.new_registers(invocation.type(0));
  node.regions[kStart] = contained_region(
      partition, [&] { builder_.assign(node.state, apply(invocation.arguments[1], {{partition}}).leaves); });
  node.regions[kStep] = contained_region(row, [&] {
    std::vector<Value> arguments = {{builder_.snapshot(node.state)}, {row}};
    if (!emits_state) arguments.push_back(emitter(node.label));
    builder_.assign(node.state, apply(invocation.arguments[2], arguments).leaves);
  });
  if (emits_state)
    node.regions[kFinish] =
        builder_.region({}, [&] { builder_.emit(node.label, builder_.snapshot(node.state)); });
  return {builder_.add(std::move(node)).results};
}

Value Lowerer::combine_rows(const Invocation& invocation) {
  const rt::Type* value_type = invocation.type(1);
  const rt::Type* state_type = invocation.type(2);
  Instruction node{.op = Op::kCombine,
                   .results = module_.new_registers(concrete(invocation.function.result, invocation.types)),
                   .operands = {invocation.leaf(0), invocation.leaf(4)},
                   .regions = std::vector<Region>(3),
                   .operation = invocation.origin.operation};

  bool creates_copy = false;
  for (const CombinePart part : {kCreate, kAddValue, kMerge}) {
    const Regs state = part == kCreate ? Regs{} : module_.new_registers(state_type);
    const Regs value = module_.new_registers(part == kMerge ? state_type : value_type);
    node.regions[part] = contained_region(joined(state, value), [&] {
      const Value kept{detached_for(state_type, value)};
      const Value& function = invocation.arguments[1 + part];
      const Regs result =
          (part == kCreate ? apply(function, {kept}) : apply(function, {{state}, kept})).leaves;
      if (part == kCreate) creates_copy = value_type == state_type && result == kept.leaves;
      builder_.perform(Op::kReturn, result);
    });
  }
  node.adds_by_merging = creates_copy && invocation.arguments[2].closure == invocation.arguments[3].closure;
  return {builder_.add(std::move(node)).results};
}

}  // namespace pipec::ir
