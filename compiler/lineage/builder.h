#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "compiler/lineage/ir.h"

namespace pipec::ir {

/// The arguments of a call to the runtime, in order.
class NativeCall {
 public:
  explicit NativeCall(std::string symbol, Effects effects = {});

  NativeCall& scalar(Reg value);
  NativeCall& type(const rt::Type* type);
  NativeCall& in(const rt::Type* type, const Regs& value);
  NativeCall& in_out(const rt::Type* type, const Regs& value);
  NativeCall& out(const rt::Type* type);
  NativeCall& site();
  /// Names the lineage node or the action that the call stands for.
  NativeCall& operation(std::string name);
  NativeCall& returns(const rt::Type* leaf_type);

 private:
  friend class Builder;
  Instruction instruction_;
};

/// Appends instructions to a list. It owns the nesting: callers give it the code of each region as a lambda.
class Builder {
 public:
  using Code = std::function<void()>;

  Builder(Module& module, std::vector<Instruction>& body, Span site = {})
      : module(module), site(site), body_(&body) {}

  Instruction& add(Instruction instruction);
  void add_all(std::vector<Instruction> instructions);
  Reg compute(Op op, const rt::Type* result_type, Regs operands, std::int64_t number = 0);
  /// For an operation whose result has its first operand's type.
  Reg compute(Op op, Regs operands);
  Reg test(Op op, Regs operands) { return compute(op, bool_type(), std::move(operands)); }
  void perform(Op op, Regs operands);

  Reg constant(const rt::Type* leaf_type, std::int64_t bits);
  Reg integer(std::int64_t value) { return constant(int_type(), value); }
  Reg boolean(bool value) { return constant(bool_type(), value ? 1 : 0); }
  Reg string(std::string text);
  Regs zero(const rt::Type* type);

  void assign(const Regs& targets, const Regs& values);
  /// New registers with the present values.
  Regs snapshot(const Regs& values);
  Reg variable(Reg initial) { return snapshot({initial})[0]; }

  Reg length(Reg reference) { return compute(Op::kLength, int_type(), {reference}); }
  Reg range_length(Reg start, Reg end) {
    return compute(Op::kSubtract, {compute(Op::kMax, {start, end}), start});
  }
  Reg offset(Reg address, Reg index, std::int64_t stride_words);
  Reg offset(Reg address, std::int64_t words) { return offset(address, integer(words), 1); }
  Reg item_address(Reg list, Reg index);
  /// `op` is kLoad or kTake.
  Regs read(Op op, const rt::Type* type, Reg address, const Regs& owner = {});
  void store(const rt::Type* type, Reg address, const Regs& value, const Regs& owner = {});
  Reg load_address(Reg address);
  Regs item(Reg list, Reg index);
  Reg push(Reg list, const Regs& item);
  /// Copies the borrowed parts of each Reference that `wanted` picks.
  Regs detach(Regs value, const std::function<bool(const rt::Type*)>& wanted);

  /// Gives the results in the order of their arguments.
  Regs call(NativeCall& call);
  /// Calls a native that throws.
  void fail(NativeCall& call);

  Region region(Regs parameters, const Code& code);
  void branch(Reg condition, const Code& then, const Code& otherwise = nullptr);
  void block(Label label, const Code& code);
  void loop(const Code& code);
  void exit(Label label);
  void exit_unless(Reg condition, Label label);
  void emit(Label label, Regs values);
  /// Runs `code` with each index from `start` up to `end`. Gives the kLoop.
  Instruction& count(Reg start, Reg end, const std::function<void(Reg index)>& code);

  Module& module;
  Span site;  // Of the instructions to come.

 private:
  std::vector<Instruction>* body_;
};

/// A block as `Builder::count` writes it.
struct CountedLoop {
  Reg next;  // The variable that holds the first index before the loop.
  Reg index;
  std::span<const Instruction> round;
};
std::optional<CountedLoop> as_counted_loop(const Instruction& block);

/// Rebuilds a region and those within it, innermost first. `replace` gives true if it has written something
/// in the instruction's place, and false to keep it.
void rewrite(Module& module, Region& region, const std::function<bool(Instruction&, Builder&)>& replace);

/// Puts a block of new code in an instruction's place, without moving any other instruction.
void replace_in_place(Module& module, Instruction& instruction, const std::function<void(Builder&)>& code);

/// A kTransform of `input` whose regions are still empty.
Instruction new_transform(Module& module, Reg input, const rt::Type* output_row);

Regs joined(Regs first, const Regs& second);
Regs slice(const Regs& regs, std::size_t first, std::size_t count);
/// The leaves of one field of a tuple or a record: the index of the first.
std::size_t first_leaf(const rt::Type* type, std::size_t field);
/// A tuple of the registers' types.
const rt::Type* tuple_of(const Module& module, const Regs& regs);

}  // namespace pipec::ir
