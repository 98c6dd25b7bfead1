#include <algorithm>
#include <map>
#include <unordered_set>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/outlining.h"
#include "compiler/optimize/passes.h"

namespace pipec::ir {
namespace {

// Weights estimate LLVM's instructions. A native may be inlined.
constexpr std::size_t kNativeWeight = 25;
constexpr std::size_t kPieceWeight = 800;
constexpr std::size_t kLargeWeight = 3 * kPieceWeight;
/// So many values at once cannot be cut apart, and would only move from memory to memory.
constexpr std::size_t kMostLeavesToOptimize = 500;

std::size_t weight_of(Op op) {
  constexpr std::size_t kBranchWeight = 4;
  if (op == Op::kNative) return kNativeWeight;
  return op == Op::kRetain || op == Op::kRelease || op == Op::kReserve ? kBranchWeight : 1;
}

/// Makes a closed block of some instructions. Where they left it for another, it now notes which, and the
/// exit is taken after it.
void add_piece(Builder& builder, std::vector<Instruction> instructions) {
  Module& module = builder.module;
  Region region{.body = std::move(instructions)};
  std::unordered_set<Label> own;
  walk(region, [&](const Instruction& block) {
    if (block.op == Op::kBlock) own.insert(block.label);
  });

  const Label end = module.new_label();
  const Reg way_out = builder.variable(builder.integer(0));
  std::map<Label, std::int64_t> ways;
  rewrite(module, region, [&](const Instruction& exit, Builder& inner) {
    if (exit.op != Op::kExit || own.contains(exit.label)) return false;
    inner.assign({way_out}, {inner.integer(ways.try_emplace(exit.label, ways.size() + 1).first->second)});
    inner.exit(end);
    return true;
  });
  builder.add({.op = Op::kBlock, .label = end, .is_piece = true}).regions.push_back(std::move(region));
  for (const auto& [label, way] : ways) {
    builder.branch(builder.test(Op::kEqual, {way_out, builder.integer(way)}), [&] { builder.exit(label); });
  }
}

/// Cuts each large region into pieces, innermost first. Gives the weight that is left.
std::size_t cut(Module& module, Region& region) {
  std::vector<std::size_t> weights;
  std::size_t total = 0;
  for (Instruction& instruction : region.body) {
    std::size_t weight = weight_of(instruction.op);
    for (Region& inner : instruction.regions) weight += cut(module, inner);
    total += weights.emplace_back(weight);
  }
  if (total <= kLargeWeight) return total;

  std::vector<Instruction> old = std::exchange(region.body, {});
  Builder builder(module, region.body);
  std::vector<Instruction> run;
  std::size_t run_weight = 0;
  for (std::size_t i = 0; i < old.size(); ++i) {
    builder.site = old[i].site;
    if (old[i].op == Op::kScratch || !falls_through(old[i])) {  // These belong to the function itself.
      builder.add_all(std::exchange(run, {}));
      builder.add(std::move(old[i]));
      run_weight = 0;
      continue;
    }
    run.push_back(std::move(old[i]));
    if ((run_weight += weights[i]) < kPieceWeight) continue;
    add_piece(builder, std::exchange(run, {}));
    total -= std::exchange(run_weight, 0) - kNativeWeight;
  }
  builder.add_all(std::move(run));
  return total;
}

void find_outermost_pieces(Region& region, std::vector<Instruction*>& pieces) {
  for (Instruction& instruction : region.body) {
    if (instruction.is_piece) {
      pieces.push_back(&instruction);
    } else {
      for (Region& inner : instruction.regions) find_outermost_pieces(inner, pieces);
    }
  }
}

bool moves_too_many_leaves(const Region& region) {
  bool found = false;
  walk(region, [&](const Instruction& instruction) {
    found |= std::max(instruction.operands.size(), instruction.results.size()) > kMostLeavesToOptimize;
  });
  return found;
}

}  // namespace

void split_large_functions(Module& module) {
  for (Function& function : module.functions) {
    function.is_cold |= moves_too_many_leaves(function.region);
    if (!function.is_cold) cut(module, function.region);
  }
  // It goes on into the functions that it adds, for the pieces within pieces.
  for (std::size_t index = 0; index < module.functions.size(); ++index) {
    std::vector<Instruction*> pieces;
    find_outermost_pieces(module.functions[index].region, pieces);
    const Span site = module.functions[index].site;
    for (Instruction* piece : pieces) piece->site = site;
    outline_parts(module, index, pieces, module.functions[index].name);
  }
}

}  // namespace pipec::ir
