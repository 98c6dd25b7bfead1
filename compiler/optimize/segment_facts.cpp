#include "compiler/optimize/segment_facts.h"

#include <algorithm>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/guards.h"

namespace pipec::ir {
namespace {

using rt::Comparison;

bool is_pair(const rt::Type* type) {
  return type->kind == rt::Kind::kTuple && type->parts.size() == 2;
}

bool keeps_keys(const Module& module, const Instruction& transform) {
  const rt::Type* input = module.item_type(transform.operands[0]);
  const rt::Type* output = module.item_type(transform.results[0]);
  if (!is_pair(input) || !is_pair(output) || input->parts[0] != output->parts[0]) return false;
  if (!transform.regions[kFinish].body.empty()) return false;

  const Region& step = transform.regions[kStep];
  const std::size_t key_leaves = input->parts[0]->leaves.size();
  bool keeps = true;
  walk(step, [&](const Instruction& emit) {
    if (emit.op != Op::kEmit || emit.label != transform.label) return;
    keeps &= slice(emit.operands, 0, key_leaves) == slice(step.parameters, 0, key_leaves);
  });
  return keeps;
}

/// Finds comparisons of a field with a fixed value that guard all that the row loop does.
class ConditionFinder {
 public:
  ConditionFinder(const Module& module, Instruction& transform)
      : module_(module), transform_(transform), step_(transform.regions[kStep]), usage_(step_) {}

  std::vector<SegmentFacts::Condition> find() {
    const Region* guarded = &step_;
    while (const Instruction* guard = only_guard(module_, transform_, *guarded)) {
      assume(guard->operands[0]);
      guarded = guard->regions.data();
    }
    return conditions_;
  }

  const Usage& usage() const { return usage_; }

 private:
  void assume(Reg truth) {
    const Usage::Register& reg = usage_.of(truth);
    if (reg.is_parameter || reg.assignments.empty()) return;
    if (reg.assignments.size() > 1) return assume_conjunction(truth);

    const Instruction& test = *reg.assignments[0].instruction;
    const Regs& sides = test.operands;
    if (test.op == Op::kCopy) {
      assume(sides[0]);
    } else if (test.op == Op::kLess) {
      add(sides[0], Comparison::kLess, sides[1]);
      add(sides[1], Comparison::kGreater, sides[0]);
    } else if (test.op == Op::kLessOrEqual) {
      add(sides[0], Comparison::kLessOrEqual, sides[1]);
      add(sides[1], Comparison::kGreaterOrEqual, sides[0]);
    } else if (test.op == Op::kEqual || (test.op == Op::kNative && test.text == "pipe_string_equal")) {
      add(sides[0], Comparison::kEqual, sides[1]);
      add(sides[1], Comparison::kEqual, sides[0]);
    } else if (test.op == Op::kNative && std::ranges::contains(kContainmentTests, test.text)) {
      add(sides[0], Comparison::kContains, sides[1]);
    }
  }

  void assume_conjunction(Reg truth) {
    walk(step_, [&](const Instruction& choice) {
      const std::optional<Conjunction> both = as_conjunction(choice, usage_);
      if (!both || both->result != truth) return;
      assume(both->first);
      assume(both->second);
    });
  }

  void add(Reg field, Comparison comparison, Reg operand) {
    const auto found = std::ranges::find(step_.parameters, field);
    const bool is_capture =
        usage_.of(operand).assignments.empty() && !std::ranges::contains(transform_.state, operand);
    if (found == step_.parameters.end() ||
        !(is_capture || usage_.definition(operand, Op::kConstant) != nullptr))
      return;
    conditions_.push_back({static_cast<std::size_t>(found - step_.parameters.begin()), comparison, operand});
  }

  static constexpr std::string_view kContainmentTests[] = {"pipe_string_contains", "pipe_string_starts_with",
                                                           "pipe_string_ends_with"};

  const Module& module_;
  const Instruction& transform_;
  Region& step_;
  const Usage usage_;
  std::vector<SegmentFacts::Condition> conditions_;
};

}  // namespace

SegmentFacts facts_of(const Module& module, Instruction& transform) {
  ConditionFinder finder(module, transform);
  SegmentFacts facts{.conditions = finder.find(),
                     .keeps_keys = keeps_keys(module, transform),
                     .has_effects = effects_of(module, transform.regions[kStep]).acts};
  for (const Reg leaf : transform.regions[kStep].parameters) {
    facts.used_leaves += finder.usage().of(leaf).uses.empty() ? '0' : '1';
  }
  return facts;
}

}  // namespace pipec::ir
