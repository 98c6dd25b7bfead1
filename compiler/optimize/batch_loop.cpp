#include "compiler/optimize/batch_loop.h"

#include <algorithm>
#include <unordered_map>

#include "compiler/optimize/row_test.h"
#include "runtime/abi/rows.h"

namespace pipec::ir {
namespace {

/// Where the leaves of a batch lie.
class Input {
 public:
  Input(Builder& builder, const Instruction& transform, Reg input)
      : type_(builder.module.item_type(transform.operands[0])), rows_(input) {
    for (std::int64_t leaf = 0; transform.takes_columns && leaf < std::ssize(type_->leaves); ++leaf) {
      columns_.push_back(builder.load_address(builder.offset(input, leaf)));
    }
  }

  Reg load(Builder& builder, std::size_t leaf, Reg index) const {
    const rt::Type::Leaf& layout = type_->leaves[leaf];
    const Reg address = columns_.empty()
                            ? builder.offset(builder.offset(rows_, index, type_->words), layout.offset)
                            : builder.offset(columns_[leaf], index, layout.type->words);
    return builder.read(Op::kLoad, layout.type, address)[0];
  }

 private:
  const rt::Type* type_;
  Reg rows_;
  Regs columns_;
};

/// Loads each parameter of a step within the innermost branch that holds all its uses, so that a row which is
/// turned away costs no more of memory than what was tested.
class LateLoader {
 public:
  LateLoader(Module& module, Region& step, const Input& input, Reg index)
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
  const Input& input_;
  const Reg index_;
  std::unordered_map<Reg, std::size_t> leaves_;  // Those that are not loaded yet.
  UseCounts uses_;
};

/// Lists the rows that may pass, with no branch, and then visits those. The step's own test is then nearly
/// always true, where it might have been mispredicted for every other row.
void loop_over_passing_rows(Builder& builder, const RowTest& test, const Input& input, Reg count,
                            const std::function<void(Reg index)>& visit) {
  constexpr std::int64_t kChunk = rt::kBatchRows;
  const Reg passing = builder.compute(Op::kScratch, Module::kAddress, {}, kChunk);
  const Reg next = builder.variable(builder.integer(0));
  const Label done = builder.module.new_label();
  builder.block(done, [&] {
    builder.loop([&] {
      const Reg first = builder.variable(next);
      builder.exit_unless(builder.test(Op::kLess, {first, count}), done);
      const Reg end = builder.compute(
          Op::kMin, {builder.compute(Op::kWrappingAdd, {first, builder.integer(kChunk)}), count});
      const Reg found = builder.variable(builder.integer(0));
      builder.count(first, end, [&](Reg index) {
        const Reg passes =
            test.evaluate(builder, [&](std::size_t leaf) { return input.load(builder, leaf, index); });
        builder.store(int_type(), builder.offset(passing, found, 1), {index});
        const Reg one_or_none = builder.compute(Op::kReinterpret, int_type(), {passes});
        builder.assign({found}, {builder.compute(Op::kWrappingAdd, {found, one_or_none})});
      });
      builder.count(builder.integer(0), builder.variable(found), [&](Reg position) {
        visit(builder.read(Op::kLoad, int_type(), builder.offset(passing, position, 1))[0]);
      });
      builder.assign({next}, {end});
    });
  });
}

}  // namespace

void loop_over_batch(Builder& builder, Instruction& transform, Reg input, Reg count,
                     const std::function<void(Reg index)>& run_step) {
  const Input leaves(builder, transform, input);
  const auto visit = [&](Reg index) {
    LateLoader(builder.module, transform.regions[kStep], leaves, index).run();
    run_step(index);
  };
  if (const std::optional<RowTest> test = RowTest::find(builder.module, transform)) {
    loop_over_passing_rows(builder, *test, leaves, count, visit);
  } else {
    builder.count(builder.integer(0), count, visit);
  }
}

}  // namespace pipec::ir
