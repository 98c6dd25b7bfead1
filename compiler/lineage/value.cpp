#include "compiler/lineage/value.h"

#include <fmt/format.h>

namespace pipec::ir {

Regs registers_of(const Value& value) {
  Regs regs = value.leaves;
  if (value.closure) {
    for (const auto& [variable, captured] : value.closure->captured)
      regs.append_range(registers_of(captured));
  }
  return regs;
}

Value with_registers(const Value& value, const std::function<Reg(Reg)>& replacement) {
  Value result;
  for (const Reg leaf : value.leaves) result.leaves.push_back(replacement(leaf));
  if (value.closure) {
    Closure closure = *value.closure;
    for (auto& [variable, captured] : closure.captured) captured = with_registers(captured, replacement);
    result.closure = std::make_shared<Closure>(std::move(closure));
  }
  return result;
}

std::string shape_of(const Value& value) {
  if (!value.closure) return "_";
  const Closure& closure = *value.closure;
  std::string shape =
      fmt::format("({} {} {}", fmt::ptr(closure.lambda), closure.origin.site.begin, shape_of(closure.types));
  for (const auto& [variable, captured] : closure.captured) shape += shape_of(captured);
  return shape + ")";
}

std::string shape_of(const TypeArguments& types) {
  std::string shape;
  for (const auto& [parameter, type] : types) shape += type->signature + ";";
  return shape;
}

}  // namespace pipec::ir
