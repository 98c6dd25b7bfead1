#include "compiler/optimize/segment_facts.h"

#include <algorithm>
#include <unordered_set>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/guards.h"

namespace pipec::ir {
namespace {

using rt::Comparison;

bool is_pair(const rt::Type* type) {
  return type->kind == rt::Kind::kTuple && type->parts.size() == 2;
}

bool gives_row(const Instruction& instruction, const Instruction& transform) {
  return instruction.op == Op::kEmit && instruction.label == transform.label;
}

std::vector<std::int64_t> find_origins(const Module& module, const Instruction& transform,
                                       const Usage& usage) {
  const Regs& input = transform.regions[kStep].parameters;
  std::vector<std::int64_t> origins(module.item_type(transform.results[0])->leaves.size(), rt::kComputed);
  if (!transform.regions[kFinish].body.empty()) return origins;

  bool is_first = true;
  walk(transform.regions[kStep], [&](const Instruction& emit) {
    if (!gives_row(emit, transform)) return;
    for (std::size_t leaf = 0; leaf < origins.size(); ++leaf) {
      const Reg value = emit.operands[leaf];
      const auto found = usage.of(value).is_parameter ? std::ranges::find(input, value) : input.end();
      const bool is_copy = found != input.end() && usage.is_assigned_once(value);
      origins[leaf] = is_copy && (is_first || origins[leaf] == found - input.begin()) ? found - input.begin()
                                                                                      : rt::kComputed;
    }
    is_first = false;
  });
  return origins;
}

std::string find_examined_leaves(const Instruction& transform, const std::vector<std::int64_t>& origins) {
  std::unordered_set<Reg> examined;
  walk(transform.regions[kStep], [&](const Instruction& instruction) {
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
      if (!gives_row(instruction, transform) || origins[i] == rt::kComputed) {
        examined.insert(instruction.operands[i]);
      }
    }
  });
  std::string leaves;
  for (const Reg leaf : transform.regions[kStep].parameters) leaves += examined.contains(leaf) ? '1' : '0';
  return leaves;
}

bool keeps_keys(const Module& module, const Instruction& transform,
                const std::vector<std::int64_t>& origins) {
  const rt::Type* input = module.item_type(transform.operands[0]);
  const rt::Type* output = module.item_type(transform.results[0]);
  if (!is_pair(input) || !is_pair(output) || input->parts[0] != output->parts[0]) return false;
  for (std::int64_t leaf = 0; leaf < std::ssize(input->parts[0]->leaves); ++leaf) {
    if (origins[leaf] != leaf) return false;
  }
  return transform.regions[kFinish].body.empty();
}

bool keeps_rows(const Module& module, const Instruction& transform,
                const std::vector<std::int64_t>& origins) {
  const Region& step = transform.regions[kStep];
  const bool gives_one_row = transform.regions[kFinish].body.empty() &&
                             count_jumps(step, Op::kEmit, transform.label) == 1 &&
                             gives_row(step.body.back(), transform);
  Effects effects = effects_of(module, step);
  effects |= effects_of(module, transform.regions[kStart]);
  // A check is made as long as there is a leaf to compute.
  return gives_one_row && !effects.acts && (!effects.fails || std::ranges::contains(origins, rt::kComputed));
}

/// Finds comparisons of a field with a fixed value that guard all that the row loop does.
class ConditionFinder {
 public:
  ConditionFinder(const Module& module, const Instruction& transform, const Usage& usage)
      : module_(module), transform_(transform), step_(transform.regions[kStep]), usage_(usage) {}

  std::vector<SegmentFacts::Condition> find() {
    for (const Reg test : required_tests(module_, transform_, usage_)) assume(test);
    return conditions_;
  }

 private:
  void assume(Reg truth) {
    const Usage::Register& reg = usage_.of(truth);
    if (reg.is_parameter || reg.assignments.size() != 1) return;

    const Instruction& test = *reg.assignments[0].instruction;
    const Regs& sides = test.operands;
    if (test.op == Op::kLess) {
      add(sides[0], Comparison::kLess, sides[1]);
      add(sides[1], Comparison::kGreater, sides[0]);
    } else if (test.op == Op::kLessOrEqual) {
      add(sides[0], Comparison::kLessOrEqual, sides[1]);
      add(sides[1], Comparison::kGreaterOrEqual, sides[0]);
    } else if (test.op == Op::kEqual || calls_native(test, {"pipe_string_equal"})) {
      add(sides[0], Comparison::kEqual, sides[1]);
      add(sides[1], Comparison::kEqual, sides[0]);
    } else if (calls_native(test,
                            {"pipe_string_contains", "pipe_string_starts_with", "pipe_string_ends_with"})) {
      add(sides[0], Comparison::kContains, sides[1]);
    }
  }

  void add(Reg field, Comparison comparison, Reg operand) {
    const auto found = std::ranges::find(step_.parameters, field);
    const bool is_fixed =
        is_captured(transform_, usage_, operand) || usage_.definition(operand, Op::kConstant) != nullptr;
    if (found == step_.parameters.end() || !is_fixed) return;
    conditions_.push_back({static_cast<std::size_t>(found - step_.parameters.begin()), comparison, operand});
  }

  const Module& module_;
  const Instruction& transform_;
  const Region& step_;
  const Usage& usage_;
  std::vector<SegmentFacts::Condition> conditions_;
};

}  // namespace

bool SegmentFacts::reads(std::size_t leaf) const {
  return examined_leaves[leaf] == '1' || std::ranges::contains(origins, static_cast<std::int64_t>(leaf));
}

SegmentFacts facts_of(const Module& module, Instruction& transform) {
  const Usage usage(transform.regions[kStep]);
  const std::vector<std::int64_t> origins = find_origins(module, transform, usage);
  return {.examined_leaves = find_examined_leaves(transform, origins),
          .origins = origins,
          .conditions = ConditionFinder(module, transform, usage).find(),
          .keeps_keys = keeps_keys(module, transform, origins),
          .keeps_rows = keeps_rows(module, transform, origins),
          .has_effects = effects_of(module, transform.regions[kStep]).acts};
}

}  // namespace pipec::ir
