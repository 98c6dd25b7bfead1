#include <algorithm>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

/// A round that prints or runs an RDD operation takes far longer over that than over its own code.
bool is_hot_loop(const Instruction& loop) {
  if (loop.op != Op::kLoop || loop.is_cold) return false;
  return std::ranges::none_of(loop.regions[0].body, [](const Instruction& inner) {
    return inner.op == Op::kNative && inner.effects.acts;
  });
}

class LoopOutliner {
 public:
  explicit LoopOutliner(Module& module) : module_(module), usage_(module.functions[0].region) {
    Usage::Position position = 0;
    survey(module.functions[0].region, position);
  }

  void run() {
    choose_within(module_.functions[0].region);
    for (Instruction* instruction : chosen_) outline(*instruction);
    module_.functions.append_range(outlined_);
  }

 private:
  struct Place {
    Usage::Position position;
    Usage::Position region_end;
  };

  void survey(const Region& region, Usage::Position& position) {
    for (const Instruction& instruction : region.body) {
      places_[&instruction].position = ++position;
      if (instruction.op == Op::kConstant) constants_[instruction.results[0]] = instruction;
      for (const Region& inner : instruction.regions) survey(inner, position);
    }
    for (const Instruction& instruction : region.body) places_[&instruction].region_end = position;
  }

  /// Chooses the innermost closed instructions that hold whole hot loops. Gives false if a loop is left for
  /// the enclosing instruction to take.
  bool choose_within(Region& region) {
    bool is_done = true;
    for (Instruction& instruction : region.body) {
      const std::size_t chosen_before = chosen_.size();
      bool is_left = is_hot_loop(instruction);
      if (!is_left) {
        for (Region& inner : instruction.regions) is_left |= !choose_within(inner);
      }
      if (is_left && is_closed(instruction)) {
        chosen_.resize(chosen_before);
        chosen_.push_back(&instruction);
      } else if (is_left) {
        is_done = false;
      }
    }
    return is_done;
  }

  void outline(Instruction& instruction) {
    const Usage::Position first = places_.at(&instruction).position;
    const Usage::Position last = usage_.end_of(first);
    const auto is_outside = [&](const Usage::Mention& mention) {
      return mention.position < first || mention.position > last;
    };
    const Span site = instruction.site;

    Region loop;
    loop.body.push_back(std::exchange(instruction, {}));
    Regs inputs;
    Regs outputs;
    Region region;
    Builder builder(module_, region.body, site);
    for (const auto& [reg, is_assigned] : mentioned_registers(loop)) {
      const Usage::Register& mentions = usage_.of(reg);
      const bool is_variable = std::ranges::any_of(mentions.assignments, is_outside);
      // The result of a choice may also be assigned in an earlier branch, but has no value yet.
      const Place declared = places_.at(mentions.assignments.front().instruction);
      const bool comes_in = !is_assigned || (declared.position < first && declared.region_end >= last);
      if (comes_in && constants_.contains(reg)) {
        builder.add(constants_.at(reg));
      } else if (comes_in) {
        inputs.push_back(reg);
        builder.assign({reg}, {region.parameters.emplace_back(module_.new_register(module_.type_of(reg)))});
      }
      if (is_assigned && (is_variable || std::ranges::any_of(mentions.uses, is_outside)))
        outputs.push_back(reg);
    }
    builder.add_all(std::move(loop.body));
    builder.perform(Op::kReturn, outputs);

    Function function{
        .name = "loop", .site = site, .region = cloned(module_, region, [](Reg) { return true; })};
    Regs results;
    for (const Reg output : outputs)
      results.push_back(module_.new_register(function.result_types.emplace_back(module_.type_of(output))));
    const auto index = static_cast<std::int64_t>(module_.functions.size() + outlined_.size());
    outlined_.push_back(std::move(function));

    instruction.site = site;
    replace_in_place(module_, instruction, [&](Builder& caller) {
      caller.add({.op = Op::kCall, .results = results, .operands = inputs, .number = index});
      caller.assign(outputs, results);
    });
  }

  /// In order of first mention, each with whether it is assigned.
  static std::vector<std::pair<Reg, bool>> mentioned_registers(const Region& region) {
    std::vector<std::pair<Reg, bool>> mentioned;
    std::unordered_map<Reg, std::size_t> indices;
    const auto note = [&](Reg reg, bool is_assigned) {
      const auto [entry, is_new] = indices.try_emplace(reg, mentioned.size());
      if (is_new) mentioned.emplace_back(reg, false);
      mentioned[entry->second].second |= is_assigned;
    };
    walk(region, [&](const Instruction& instruction) {
      for (const Reg reg : instruction.operands) note(reg, false);
      for (const Reg reg : instruction.results) note(reg, true);
    });
    return mentioned;
  }

  Module& module_;
  const Usage usage_;
  std::unordered_map<const Instruction*, Place> places_;
  std::vector<Instruction*> chosen_;
  std::unordered_map<Reg, Instruction> constants_;
  std::vector<Function> outlined_;
};

}  // namespace

void outline_hot_loops(Module& module) {
  LoopOutliner(module).run();
  module.functions[0].is_cold = true;
}

}  // namespace pipec::ir
