#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "compiler/optimize/explain.h"
#include "compiler/optimize/segment_facts.h"

namespace pipec::ir {
namespace {

/// What each wide native does with its input.
std::optional<std::string_view> shuffle_of(const Instruction& node) {
  static const std::unordered_map<std::string_view, std::string_view> kShuffles = {
      {"pipe_rdd_distinct", "by row"},
      {"pipe_rdd_group", "by key"},
      {"pipe_rdd_cogroup", "by key"},
      {"pipe_rdd_join", "by key, unless a side is small or already in place"},
      {"pipe_rdd_anti_join", "by key, unless a side is small or already in place"},
      {"pipe_rdd_hash_partition", "by key"},
      {"pipe_rdd_sort", "by sampled ranges"},
      {"pipe_rdd_sort_pairs", "by sampled ranges"},
      {"pipe_rdd_sort_first", "by sampled ranges"},
      {"pipe_rdd_place", "by index"},
      {"pipe_rdd_repartition", "evenly"},
      {"pipe_rdd_zip", "by position"},
  };
  if (node.op == Op::kCombine) return "by key";
  const auto found = kShuffles.find(node.text);
  return found == kShuffles.end() ? std::nullopt : std::optional(found->second);
}

class StageFinder {
 public:
  StageFinder(Module& module, StageGraph& graph) : module_(module), graph_(graph) {}

  void visit(Region& region, bool is_in_loop) {
    for (Instruction& instruction : region.body) {
      const Regs inputs = rdds_among(instruction.operands);
      const bool is_node =
          instruction.op == Op::kNative || instruction.op == Op::kTransform || instruction.op == Op::kCombine;
      if (is_node && !(inputs.empty() && rdds_among(instruction.results).empty())) {
        is_in_loop_ = is_in_loop;
        add(instruction, inputs);
      } else if (instruction.op == Op::kCopy && !inputs.empty()) {
        stages_[instruction.results[0]].append_range(stages_[inputs[0]]);
      } else {
        const bool repeats = instruction.op == Op::kLoop || instruction.op == Op::kForEach;
        for (Region& inner : instruction.regions) visit(inner, is_in_loop || repeats);
      }
    }
  }

 private:
  Regs rdds_among(Regs regs) const {
    std::erase_if(regs, [&](Reg reg) { return !module_.is(reg, rt::Kind::kRdd); });
    return regs;
  }

  void add(Instruction& node, const Regs& inputs) {
    const std::optional<std::string_view> shuffle = shuffle_of(node);
    std::size_t stage = 0;
    if (shuffle) {
      std::vector<StageGraph::Input> shuffled;
      for (const Reg input : inputs) {
        const bool combines = node.op == Op::kCombine;
        const std::string rows = module_.item_type(input)->name;
        if (combines)
          add_step(stage = continued({input}), node, node.operation + ": combine before the shuffle");
        for (const std::size_t from : combines ? std::vector{stage} : stages_[input]) {
          shuffled.push_back({from, fmt::format("{} {}", rows, *shuffle)});
        }
      }
      stage = new_stage(std::move(shuffled));
    } else {
      stage = continued(inputs);
    }
    add_step(stage, node, describe(node));
    const Regs outputs = rdds_among(node.results);
    for (const Reg output : outputs) stages_[output] = {stage};
    if (!outputs.empty()) ends_[stage] = outputs[0];
  }

  /// The stage that ends in the one input, so that it can go on, or else a new one.
  std::size_t continued(const Regs& inputs) {
    if (inputs.size() == 1 && stages_[inputs[0]].size() == 1) {
      const std::size_t stage = stages_[inputs[0]][0];
      if (ends_[stage] == inputs[0] && graph_.stages[stage].is_in_loop == is_in_loop_) return stage;
    }
    std::vector<StageGraph::Input> read;
    for (const Reg input : inputs) {
      for (const std::size_t from : stages_[input]) read.push_back({from, ""});
    }
    return new_stage(std::move(read));
  }

  std::size_t new_stage(std::vector<StageGraph::Input> inputs) {
    graph_.stages.push_back({.inputs = std::move(inputs), .is_in_loop = is_in_loop_});
    return graph_.stages.size() - 1;
  }

  void add_step(std::size_t stage, const Instruction& node, std::string text) {
    std::vector<StageGraph::Step>& steps = graph_.stages[stage].steps;
    const std::string place = fmt::format("{}:{}", node.site.file->path, line_of(node.site));
    if (text.empty() || (!steps.empty() && steps.back().place == place && steps.back().text.ends_with(text)))
      return;
    steps.push_back({std::move(text), place});
  }

  std::string describe(Instruction& node) const {
    if (node.op == Op::kCombine) return node.operation + ": merge";
    if (node.op != Op::kTransform || node.operation.empty()) return node.operation;

    const SegmentFacts facts = facts_of(module_, node);
    std::vector<std::string> notes;
    if (node.operation.contains('>')) notes.emplace_back("fused");
    const std::size_t fields = facts.examined_leaves.size();
    std::size_t read = 0;
    for (std::size_t leaf = 0; leaf < fields; ++leaf) read += facts.reads(leaf) ? 1 : 0;
    if (read < fields) notes.push_back(fmt::format("reads {} of {} fields", read, fields));
    if (!facts.conditions.empty()) notes.emplace_back("tells its input what it filters");
    return notes.empty() ? node.operation : fmt::format("[{}] {}", fmt::join(notes, ", "), node.operation);
  }

  Module& module_;
  StageGraph& graph_;
  bool is_in_loop_ = false;
  std::unordered_map<Reg, std::vector<std::size_t>> stages_;  // That may have made each RDD.
  std::unordered_map<std::size_t, Reg> ends_;                 // The last RDD of each stage.
};

}  // namespace

StageGraph find_stages(Module& module) {
  StageGraph graph;
  for (Function& function : module.functions) StageFinder(module, graph).visit(function.region, false);
  return graph;
}

}  // namespace pipec::ir
