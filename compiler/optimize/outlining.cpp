#include "compiler/optimize/outlining.h"

#include <algorithm>
#include <unordered_map>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

/// In order of first mention, each with whether it is assigned.
std::vector<std::pair<Reg, bool>> mentioned_registers(const Region& region) {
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

class Outliner {
 public:
  Outliner(Module& module, Region& region) : module_(module), usage_(region) {
    Usage::Position position = 0;
    survey(region, position, usage_.end_of(0));
  }

  Function outline(Instruction& part, std::size_t index, const std::string& name) {
    const Span site = part.site;
    Region body;
    const Place place = places_.at(&part);
    body.body.emplace_back(std::exchange(part, {})).is_piece = false;
    const Interface interface = interface_of(body, place.position);

    Function function{.name = name, .site = site, .region = function_of(std::move(body), interface, site)};
    Regs results;
    for (const Reg output : interface.outputs) {
      results.push_back(module_.new_register(function.result_types.emplace_back(module_.type_of(output))));
    }
    part.site = site;
    replace_in_place(module_, part, [&](Builder& caller) {
      caller.add({.op = Op::kCall,
                  .results = results,
                  .operands = interface.inputs,
                  .number = static_cast<std::int64_t>(index)});
      caller.assign(interface.outputs, results);
    });
    return function;
  }

 private:
  struct Place {
    Usage::Position position;
    Usage::Position scope_end;  // Of the registers that it is the first to assign.
  };

  struct Interface {
    Regs inputs;
    Regs constants;  // Which it makes for itself.
    Regs outputs;
  };

  void survey(const Region& region, Usage::Position& position, Usage::Position scope_end) {
    for (const Instruction& instruction : region.body) {
      places_[&instruction] = {++position, scope_end};
      if (instruction.op == Op::kConstant) constants_[instruction.results[0]] = instruction;
      for (const Region& inner : instruction.regions) {
        const auto end = static_cast<Usage::Position>(position + size_of(inner));
        survey(inner, position, instruction.is_piece ? scope_end : end);
      }
    }
  }

  Interface interface_of(const Region& body, Usage::Position first) const {
    const Usage::Position last = usage_.end_of(first);
    const auto is_outside = [&](const Usage::Mention& mention) {
      return mention.position < first || mention.position > last;
    };
    const auto reaches_outside = [&](const std::vector<Usage::Mention>& mentions) {
      return !mentions.empty() && (is_outside(mentions.front()) || is_outside(mentions.back()));
    };
    Interface interface;
    for (const auto& [reg, is_assigned] : mentioned_registers(body)) {
      const Usage::Register& mentions = usage_.of(reg);
      // The result of a choice may also be assigned in an earlier branch, but has no value yet.
      const auto is_declared_before = [&] {
        const Place declared = places_.at(mentions.assignments.front().instruction);
        return declared.position < first && declared.scope_end >= last;
      };
      const bool comes_in = !is_assigned || mentions.is_parameter || is_declared_before();
      if (comes_in) (constants_.contains(reg) ? interface.constants : interface.inputs).push_back(reg);
      if (is_assigned && (reaches_outside(mentions.assignments) || reaches_outside(mentions.uses))) {
        interface.outputs.push_back(reg);
      }
    }
    return interface;
  }

  Region function_of(Region body, const Interface& interface, Span site) {
    Region region;
    Builder builder(module_, region.body, site);
    for (const Reg reg : interface.constants) builder.add(constants_.at(reg));
    for (const Reg reg : interface.inputs) {
      builder.assign({reg}, {region.parameters.emplace_back(module_.new_register(module_.type_of(reg)))});
    }
    builder.add_all(std::move(body.body));
    builder.perform(Op::kReturn, interface.outputs);
    return cloned(module_, region, [](Reg) { return true; });
  }

  Module& module_;
  const Usage usage_;
  std::unordered_map<const Instruction*, Place> places_;
  std::unordered_map<Reg, Instruction> constants_;
};

}  // namespace

void outline_parts(Module& module, std::size_t function, const std::vector<Instruction*>& parts,
                   const std::string& name) {
  if (parts.empty()) return;
  Outliner outliner(module, module.functions[function].region);
  std::vector<Function> outlined;
  for (Instruction* part : parts) {
    outlined.push_back(outliner.outline(*part, module.functions.size() + outlined.size(), name));
  }
  std::ranges::move(outlined, std::back_inserter(module.functions));
}

}  // namespace pipec::ir
