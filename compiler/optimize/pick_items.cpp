#include "compiler/optimize/pick_items.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/splice.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

/// Computes just the items that are read, of a List whose items are cheap functions of their index, as those
/// of `slice`, `reverse` and `zip` are.
class ItemComputer {
 public:
  ItemComputer(Module& module, const Usage& usage, Instruction& list)
      : module_(module), usage_(usage), list_(list), between_(usage.of(list.results[0])) {}

  bool run() {
    constexpr std::size_t kMostReads = 8;
    // Not within an RDD operation, which would then capture all that the List is made from.
    const auto is_read = [&](const Usage::Mention& use) {
      return use.instruction->op == Op::kItem && use.scope == between_.assignments[0].scope;
    };
    if (between_.uses.empty() || between_.uses.size() > kMostReads ||
        !std::ranges::all_of(between_.uses, is_read)) {
      return false;
    }
    if (!find_formula() || would_read_old_value(module_, usage_, list_, between_.last_use)) return false;

    for (const Usage::Mention& mention : between_.uses) {
      Instruction& use = *mention.instruction;
      replace_in_place(module_, use, [&](Builder& builder) {
        Region copy = cloned_with_own_registers(module_, formula_);
        builder.assign(copy.parameters, {use.operands[1]});
        const Regs item = copy.body.back().operands;
        copy.body.pop_back();
        builder.add_all(std::move(copy.body));
        builder.assign(use.results, item);
      });
    }
    list_ = {};
    return true;
  }

 private:
  /// The generator must end in a counted loop, and each round of that in its one item.
  bool find_formula() {
    constexpr std::size_t kMostInstructions = 24;
    const std::span<const Instruction> body = list_.regions[0].body;
    const std::optional<CountedLoop> loop = body.empty() ? std::nullopt : as_counted_loop(body.back());
    if (!loop || loop->round.empty() || size_of(list_.regions[0]) > kMostInstructions) return false;
    const auto before = body.first(body.size() - 1);
    const auto work = loop->round.first(loop->round.size() - 1);
    const Instruction& emit = loop->round.back();
    const auto is_pure = [&](const Instruction& step) {
      return (step.op == Op::kItem || is_cheap(module_, step)) && !own_effects(module_, step).any() &&
             std::ranges::all_of(step.results,
                                 [&](Reg reg) { return reg == loop->next || usage_.is_assigned_once(reg); });
    };
    if (emit.op != Op::kEmit || emit.label != list_.label || !std::ranges::all_of(before, is_pure) ||
        !std::ranges::all_of(work, is_pure)) {
      return false;
    }

    formula_.parameters = {module_.new_register(int_type())};
    Builder builder(module_, formula_.body, list_.site);
    builder.add_all({before.begin(), before.end()});
    builder.assign({loop->index}, {builder.compute(Op::kWrappingAdd, {loop->next, formula_.parameters[0]})});
    builder.add_all({loop->round.begin(), loop->round.end()});
    return true;
  }

  Module& module_;
  const Usage& usage_;
  Instruction& list_;
  const Usage::Register& between_;
  Region formula_;  // From an index to a kEmit of its item.
};

/// Runs a generator where it stands, keeping only its count and the items at constant indices.
class ItemPicker {
 public:
  ItemPicker(Module& module, const Usage& usage, Instruction& list)
      : module_(module), usage_(usage), list_(list) {}

  bool run() {
    const std::vector<Usage::Mention>& uses = usage_.of(list_.results[0]).uses;
    if (uses.empty() ||
        !std::ranges::all_of(uses, [&](const Usage::Mention& use) { return note(*use.instruction); }))
      return false;
    if (items_.size() * count_jumps(list_.regions[0], Op::kEmit, list_.label) > kMaxPicks) return false;

    count_ = module_.new_register(int_type());
    for (const Usage::Mention& mention : uses) {
      Instruction& use = *mention.instruction;
      const Regs answer = use.op == Op::kLength ? Regs{count_} : items_.at(*constant(use.operands[1]));
      replace_in_place(module_, use, [&](Builder& builder) { builder.assign(use.results, answer); });
    }
    replace_in_place(module_, list_, [&](Builder& builder) { pick_items(builder); });
    return true;
  }

 private:
  static constexpr std::size_t kMaxPicks = 12;

  std::optional<std::int64_t> constant(Reg reg) const {
    const Instruction* found = usage_.definition(reg, Op::kConstant);
    return found != nullptr && found->number >= 0 ? std::optional(found->number) : std::nullopt;
  }

  /// Gives false for a use that needs the whole List.
  bool note(const Instruction& use) {
    if (use.op == Op::kLength) {
      for (const Usage::Mention& user : usage_.of(use.results[0]).uses) {
        const bool is_check = user.instruction->op == Op::kCheckIndex;
        const std::optional<std::int64_t> index =
            is_check ? constant(user.instruction->operands[0]) : std::nullopt;
        last_needed_ = std::max(last_needed_, index.value_or(INT64_MAX));
      }
      return true;
    }
    const std::optional<std::int64_t> index = use.op == Op::kItem ? constant(use.operands[1]) : std::nullopt;
    if (!index) return false;
    last_needed_ = std::max(last_needed_, *index);
    items_.try_emplace(*index, module_.new_registers(module_.item_type(list_.results[0])));
    return true;
  }

  void pick_items(Builder& builder) {
    const rt::Type* type = module_.item_type(list_.results[0]);
    const bool may_stop_early = last_needed_ != INT64_MAX && !effects_of(module_, list_.regions[0]).any();
    builder.assign({count_}, {builder.integer(0)});
    for (const auto& [index, item] : items_) builder.assign(item, builder.zero(type));

    const Label done = module_.new_label();
    const Regs emitted = module_.new_registers(type);
    Region picker = builder.region(emitted, [&] {
      const Reg position = builder.variable(count_);
      builder.assign({count_}, {builder.compute(Op::kIncrement, {position})});
      for (const auto& [index, item] : items_) {
        builder.branch(builder.test(Op::kEqual, {position, builder.integer(index)}), [&] {
          builder.assign(item, emitted);
          if (may_stop_early && index == last_needed_) builder.exit(done);
        });
      }
    });
    // The registers made for the picker itself come after all those that it shares.
    splice(module_, list_.regions[0], list_.label, std::move(picker), [&](Reg reg) { return reg <= count_; });
    builder.add({.op = Op::kBlock, .label = done}).regions = std::move(list_.regions);
  }

  Module& module_;
  const Usage& usage_;
  Instruction& list_;
  std::map<std::int64_t, Regs> items_;
  std::int64_t last_needed_ = -1;
  Reg count_ = 0;
};

}  // namespace

bool pick_items(Module& module, Region& region) {
  const Usage usage(region);
  bool has_changed = false;
  walk_and_edit(region, [&](Instruction& list) {
    if (list.op != Op::kGenerate) return;
    has_changed |= ItemComputer(module, usage, list).run() || ItemPicker(module, usage, list).run();
  });
  return has_changed;
}

}  // namespace pipec::ir
