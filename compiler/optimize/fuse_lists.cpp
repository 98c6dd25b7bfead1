#include <algorithm>
#include <map>
#include <optional>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/splice.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

/// Answers what is asked of a range from its ends, and the length of a List from the length that it promised.
bool answer_from_definitions(Module& module, Region& region) {
  const Usage usage(region);
  bool has_changed = false;
  std::vector<Instruction*> loops;
  walk_and_edit(region, [&](Instruction& use) {
    if (use.op != Op::kLength && use.op != Op::kItem && use.op != Op::kForEach) return;
    const Instruction* range = usage.definition(use.operands[0], Op::kRange);
    const Instruction* list = usage.definition(use.operands[0], Op::kGenerate);
    if (range != nullptr) {
      // Its ends stand in for the List, since `range` itself may move.
      use.operands = joined(range->operands, slice(use.operands, 1, use.operands.size() - 1));
      loops.push_back(&use);
    } else if (list != nullptr && use.op == Op::kLength && !list->operands.empty()) {
      use = {.op = Op::kCopy, .results = use.results, .operands = list->operands, .site = use.site};
      has_changed = true;
    }
  });

  // Inner ones first, since rewriting a loop moves the instructions within it.
  std::ranges::reverse(loops);
  for (Instruction* use : loops) {
    const Reg start = use->operands[0];
    const Reg end = use->operands[1];
    replace_in_place(module, *use, [&](Builder& builder) {
      if (use->op == Op::kLength) {
        builder.assign(use->results, {builder.range_length(start, end)});
      } else if (use->op == Op::kItem) {
        builder.assign(use->results, {builder.compute(Op::kWrappingAdd, {start, use->operands[2]})});
      } else {
        builder.count(start, end, [&](Reg index) {
          builder.assign(use->regions[0].parameters, {index});
          builder.add_all(std::move(use->regions[0].body));
        });
      }
    });
  }
  return has_changed || !loops.empty();
}

/// Moves a List's generator to its one loop.
class LoopFuser {
 public:
  LoopFuser(Module& module, Region& region) : module_(module), usage_(region), acts_before_(2) {
    walk(region, [&](const Instruction& instruction) {
      acts_before_.push_back(acts_before_.back() + acts(instruction));
    });
  }

  bool fuse_within(Region& region, bool is_in_row_loop) {
    bool has_changed = false;
    for (Instruction& instruction : region.body) {
      const bool is_node = instruction.op == Op::kTransform || instruction.op == Op::kCombine;
      for (Region& inner : instruction.regions) has_changed |= fuse_within(inner, is_in_row_loop || is_node);
      if (instruction.op == Op::kForEach) has_changed |= try_to_fuse(instruction, region, is_in_row_loop);
    }
    return has_changed;
  }

 private:
  bool acts(const Instruction& instruction) const {
    if (instruction.op == Op::kCall) return module_.functions[instruction.number].effects.acts;
    return own_effects(module_, instruction).acts;
  }

  /// Whether the loop runs to its end whenever the List is made.
  static bool reads_all(const Region& region, const Instruction* list, const Instruction* loop) {
    return std::less_equal{}(region.body.data(), list) && std::less{}(list, loop) &&
           std::all_of(list + 1, loop + 1, is_closed);
  }

  /// The `var` that a Reference is, or is a part of, if any.
  Reg container_of(Reg reg) const {
    while (usage_.is_assigned_once(reg) && !usage_.of(reg).is_parameter) {
      const Instruction& source = *usage_.of(reg).assignments[0].instruction;
      const bool is_part = source.op == Op::kLoad && source.operands.size() > 1;
      if (source.op != Op::kCopy && source.op != Op::kItem && !is_part) break;
      reg = source.operands[is_part ? 1 : 0];
    }
    return reg;
  }

  /// Reading it later would keep its old value alive, so that the change would have to copy all of it.
  bool reads_what_changes(const Instruction& list, Usage::Position from, Usage::Position to) const {
    return std::ranges::any_of(free_registers(list.regions), [&](Reg reg) {
      return module_.is_reference(reg) && usage_.is_assigned_between(container_of(reg), from, to + 1);
    });
  }

  bool try_to_fuse(Instruction& loop, const Region& region, bool is_in_row_loop) {
    Instruction* list = usage_.only_producer(loop, Op::kGenerate);
    if (list == nullptr) return false;

    const Usage::Register& between = usage_.of(loop.operands[0]);
    const Usage::Position first = between.uses[0].position;
    const Usage::Position last = usage_.end_of(first);
    const Effects effects = effects_of(module_, list->regions[0]);
    const bool passes_an_act = acts_before_[last + 1] > acts_before_[between.assignments[0].position];
    if (effects.acts || (effects.fails && passes_an_act)) return false;
    // Only the work of an RDD may be skipped with the errors in it.
    if (effects.fails && !is_in_row_loop && !reads_all(region, list, &loop)) return false;
    if (reads_what_changes(*list, usage_.end_of(between.assignments[0].position), last)) return false;
    if (!is_worth_splicing(list->regions[0], list->label, loop.regions[0])) return false;

    const auto is_outside = [&](const Usage::Mention& mention) {
      return mention.position < first || mention.position > last;
    };
    splice(module_, list->regions[0], list->label, std::move(loop.regions[0]), [&](Reg reg) {
      return std::ranges::any_of(usage_.of(reg).assignments, is_outside) ||
             std::ranges::any_of(usage_.of(reg).uses, is_outside);
    });
    loop = {.op = Op::kBlock,
            .regions = std::move(list->regions),
            .label = module_.new_label(),
            .site = loop.site};
    *list = {};
    return true;
  }

  Module& module_;
  const Usage usage_;
  std::vector<std::size_t> acts_before_;  // By position.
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

bool pick_items(Module& module, Region& region) {
  const Usage usage(region);
  bool has_changed = false;
  walk_and_edit(region, [&](Instruction& list) {
    if (list.op == Op::kGenerate) has_changed |= ItemPicker(module, usage, list).run();
  });
  return has_changed;
}

}  // namespace

void fuse_lists(Module& module) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (Function& function : module.functions) {
      has_changed |= answer_from_definitions(module, function.region);
      has_changed |= LoopFuser(module, function.region).fuse_within(function.region, false);
      has_changed |= pick_items(module, function.region);
    }
    if (has_changed) simplify(module);
  }
}

}  // namespace pipec::ir
