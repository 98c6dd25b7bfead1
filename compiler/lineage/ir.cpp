#include "compiler/lineage/ir.h"

#include <algorithm>
#include <array>

#include "runtime/abi/lanes.h"

namespace pipec::ir {

Effects& Effects::operator|=(Effects other) {
  fails |= other.fails;
  acts |= other.acts;
  writes |= other.writes;
  return *this;
}

Reg Module::new_register(const rt::Type* leaf_type) {
  register_types.push_back(leaf_type);
  return static_cast<Reg>(register_types.size() - 1);
}

Regs Module::new_registers(const rt::Type* type) {
  Regs regs;
  for (const rt::Type::Leaf& leaf : type->leaves) regs.push_back(new_register(leaf.type));
  return regs;
}

namespace {

template <rt::Kind kKind>
const rt::Type* simple_type() {
  static const rt::Type* const type = rt::Type::of(kKind);
  return type;
}

}  // namespace

const rt::Type* int_type() {
  return simple_type<rt::Kind::kInt>();
}
const rt::Type* bool_type() {
  return simple_type<rt::Kind::kBool>();
}
const rt::Type* float_type() {
  return simple_type<rt::Kind::kFloat>();
}
const rt::Type* string_type() {
  return simple_type<rt::Kind::kString>();
}

const rt::Type* lanes_type() {
  static const rt::Type* const type = rt::Type::of(rt::Kind::kTuple, std::vector(rt::kLanes, float_type()));
  return type;
}

bool is_deep(const rt::Type* reference) {
  return !std::ranges::all_of(reference->parts, &rt::Type::is_plain);
}

std::string_view name_of(Op op) {
  // clang-format off
  static constexpr auto kNames = std::to_array<std::string_view>({
      "nothing", "constant", "copy",
      "add", "subtract", "multiply", "divide", "remainder", "negate",
      "wrapping-add", "wrapping-subtract", "wrapping-multiply", "increment", "carry", "and", "or", "xor", "not",
      "shift-left", "shift-right", "shift-right-unsigned", "trailing-zeros", "leading-zeros",
      "to-float", "truncate", "reinterpret", "spread", "math", "select", "rarely",
      "less", "less-or-equal", "equal", "key-less", "key-equal", "min", "max", "rank", "least-lane",
      "length",
      "range", "generate", "emit", "for-each", "item", "check-index",
      "items", "offset", "load", "take", "store", "borrow-list", "reserve", "set-length", "detach", "flags",
      "retain", "release", "keep-alive", "scratch", "data",
      "native", "call",
      "if", "block", "loop", "exit", "return", "unreachable",
      "transform", "combine"});
  // clang-format on
  static_assert(kNames.size() == static_cast<std::size_t>(Op::kCombine) + 1);
  return kNames[static_cast<std::size_t>(op)];
}

bool calls_native(const Instruction& instruction, std::initializer_list<std::string_view> symbols) {
  return instruction.op == Op::kNative && std::ranges::contains(symbols, instruction.text);
}

bool is_cheap(const Module& module, const Instruction& instruction) {
  const Op op = instruction.op;
  if (op == Op::kConstant || op == Op::kCopy) return !module.is_reference(instruction.results[0]);
  if (op == Op::kDivide || op == Op::kRemainder) return instruction.number > 0;
  return (op >= Op::kAdd && op <= Op::kToFloat) || (op >= Op::kLess && op <= Op::kKeyEqual) ||
         op == Op::kSelect || op == Op::kLength ||
         ((op == Op::kMin || op == Op::kMax) && !module.is(instruction.results[0], rt::Kind::kFloat));
}

void walk(const Region& region, const std::function<void(const Instruction&)>& visit) {
  for (const Instruction& instruction : region.body) {
    visit(instruction);
    for (const Region& inner : instruction.regions) walk(inner, visit);
  }
}

void walk_and_edit(Region& region, const std::function<void(Instruction&)>& visit) {
  for (Instruction& instruction : region.body) {
    visit(instruction);
    for (Region& inner : instruction.regions) walk_and_edit(inner, visit);
  }
}

std::size_t size_of(const Region& region) {
  std::size_t size = 0;
  walk(region, [&](const Instruction&) { ++size; });
  return size;
}

Effects own_effects(const Module& module, const Instruction& instruction) {
  switch (instruction.op) {
    case Op::kDivide:
    case Op::kRemainder:
      return {.fails = module.is(instruction.results[0], rt::Kind::kInt) && instruction.number <= 0};
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMultiply:
    case Op::kNegate:
      return {.fails = module.is(instruction.results[0], rt::Kind::kInt)};
    case Op::kCheckIndex:
    case Op::kUnreachable:
      return {.fails = true};
    case Op::kTake:
    case Op::kStore:
    case Op::kSetLength:  // Even an unused List must know what it has to release.
    case Op::kRetain:
    case Op::kRelease:
    case Op::kKeepAlive:
      return {.writes = true};
    case Op::kNative:
      return instruction.effects;
    case Op::kCall:
      return {.fails = true, .acts = true};
    case Op::kCombine:
      return {.fails = true};
    default:
      return {};
  }
}

Effects effects_of(const Module& module, const Region& region) {
  Effects effects;
  walk(region, [&](const Instruction& instruction) {
    const bool is_call = instruction.op == Op::kCall;
    effects |= is_call ? module.functions[instruction.number].effects : own_effects(module, instruction);
  });
  return effects;
}

bool falls_through(const Instruction& instruction) {
  const Op op = instruction.op;
  if (op == Op::kIf) return falls_through(instruction.regions[0]) || falls_through(instruction.regions[1]);
  return op != Op::kExit && op != Op::kUnreachable && op != Op::kLoop && op != Op::kReturn;
}

bool falls_through(const Region& region) {
  return region.body.empty() || falls_through(region.body.back());
}

}  // namespace pipec::ir
