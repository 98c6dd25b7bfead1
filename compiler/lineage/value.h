// What an expression gives while it is being lowered.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "compiler/check/typed_tree.h"
#include "compiler/lineage/ir.h"

namespace pipec::ir {

struct Closure;

/// Data is its leaves, in registers that are never assigned again. A function is known at compile time.
struct Value {
  Regs leaves;
  std::shared_ptr<const Closure> closure;
};

using Bindings = std::vector<std::pair<const typed::Variable*, Value>>;
using TypeArguments = std::vector<std::pair<const typed::TypeParameter*, const rt::Type*>>;

/// The user's call that library code stands for.
struct Origin {
  Span site;
  std::string operation;
};

/// A lambda, or the `emit` of a label.
struct Closure {
  const typed::Lambda* lambda = nullptr;
  Label emits_to = 0;
  TypeArguments types;
  Bindings captured;
  Origin origin;
  std::size_t lambdas_within = 0;  // Among its captures, at any depth, as often as each is reached.
};

/// All the registers of a value, with those that its closure has captured.
Regs registers_of(const Value& value);

/// The same value in other registers, which are asked for in the order of `registers_of`.
Value with_registers(const Value& value, const std::function<Reg(Reg)>& replacement);

/// Equal for values that differ only in their registers.
std::string shape_of(const Value& value);
std::string shape_of(const TypeArguments& types);

}  // namespace pipec::ir
