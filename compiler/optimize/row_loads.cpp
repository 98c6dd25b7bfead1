#include "compiler/optimize/row_loads.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace pipec::ir {
namespace {

class LateLoader {
 public:
  LateLoader(Module& module, Region& step, const BatchInput& input, Reg index)
      : module_(module), step_(step), input_(input), index_(index) {}

  void run() {
    for (const Reg parameter : std::exchange(step_.parameters, {}))
      leaves_.emplace(parameter, leaves_.size());
    walk(step_, [&](const Instruction& instruction) { add_uses(instruction, uses_); });
    load_within(step_);
  }

 private:
  using UseCounts = std::unordered_map<Reg, std::size_t>;

  /// LLVM can flatten a small branch, but not if it loads.
  static bool is_worth_skipping(const Instruction& owner, const Region& region) {
    constexpr std::size_t kSmall = 12;
    if (owner.op != Op::kIf) return owner.op == Op::kBlock;
    return size_of(region) > kSmall || std::ranges::contains(region.body, Op::kEmit, &Instruction::op);
  }

  void add_uses(const Instruction& instruction, UseCounts& uses) const {
    for (const Reg reg : instruction.operands) {
      if (leaves_.contains(reg)) ++uses[reg];
    }
  }

  void load_within(Region& region) {
    std::vector<Instruction> old = std::exchange(region.body, {});
    Builder builder(module_, region.body);
    for (Instruction& instruction : old) {
      builder.site = instruction.site;
      for (const Reg reg : instruction.operands) load_now(builder, reg);
      for (Region& inner : instruction.regions) {
        UseCounts within;
        walk(inner, [&](const Instruction& user) { add_uses(user, within); });
        if (within.empty()) continue;
        const bool may_wait = is_worth_skipping(instruction, inner);
        walk(inner, [&](const Instruction& user) {
          for (const Reg reg : user.operands) {
            if (within.contains(reg) && (!may_wait || within[reg] < uses_[reg])) load_now(builder, reg);
          }
        });
      }
      for (Region& inner : instruction.regions) load_within(inner);
      builder.add(std::move(instruction));
    }
  }

  void load_now(Builder& builder, Reg reg) {
    if (const auto leaf = leaves_.extract(reg))
      builder.assign({reg}, {input_.load(builder, leaf.mapped(), index_)});
  }

  Module& module_;
  Region& step_;
  const BatchInput& input_;
  const Reg index_;
  std::unordered_map<Reg, std::size_t> leaves_;  // Those that are not loaded yet.
  UseCounts uses_;
};

}  // namespace

BatchInput::BatchInput(Builder& builder, const Instruction& transform, Reg address)
    : type_(builder.module.item_type(transform.operands[0])), rows_(address) {
  for (std::int64_t leaf = 0; transform.takes_columns && leaf < std::ssize(type_->leaves); ++leaf) {
    columns_.push_back(builder.load_address(builder.offset(address, leaf)));
  }
}

Reg BatchInput::load(Builder& builder, std::size_t leaf, Reg index) const {
  const rt::Type::Leaf& layout = type_->leaves[leaf];
  const Reg address = columns_.empty()
                          ? builder.offset(builder.offset(rows_, index, type_->words), layout.offset)
                          : builder.offset(columns_[leaf], index, layout.type->words);
  return builder.read(Op::kLoad, layout.type, address)[0];
}

void load_parameters_late(Module& module, Region& step, const BatchInput& input, Reg index) {
  LateLoader(module, step, input, index).run();
}

}  // namespace pipec::ir
