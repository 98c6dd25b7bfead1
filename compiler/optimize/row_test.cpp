#include "compiler/optimize/row_test.h"

#include <algorithm>
#include <unordered_map>

#include "compiler/optimize/guards.h"
#include "compiler/optimize/usage.h"
#include "runtime/abi/value.h"

namespace pipec::ir {

/// Copies what a test is computed from, with both sides of each choice on the way.
class RowTest::Finder {
 public:
  Finder(Module& module, Instruction& transform)
      : module_(module), transform_(transform), step_(transform.regions[kStep]), usage_(step_) {}

  RowTest find() {
    for (const Reg test : required_tests(module_, transform_, usage_)) {
      if (const std::optional<Reg> copy = copy_of(test, 0)) found_.tests_.push_back(*copy);
    }
    return std::move(found_);
  }

 private:
  static constexpr std::size_t kMostInstructions = 40;

  std::optional<Reg> copy_of(Reg reg, std::size_t depth) {
    if (const auto known = copies_.find(reg); known != copies_.end()) return known->second;
    if (depth + found_.code_.size() > kMostInstructions) return std::nullopt;
    return copies_[reg] = make_copy(reg, depth + 1);
  }

  std::optional<Reg> make_copy(Reg reg, std::size_t depth) {
    if (std::ranges::contains(transform_.state, reg)) return std::nullopt;
    const std::vector<Usage::Mention>& assignments = usage_.of(reg).assignments;
    if (assignments.empty()) return reg;
    if (const auto leaf = std::ranges::find(step_.parameters, reg); leaf != step_.parameters.end()) {
      return found_.leaves_.emplace_back(leaf - step_.parameters.begin(), new_like(reg)).second;
    }
    if (usage_.of(reg).is_parameter) return std::nullopt;

    std::optional<Instruction> copy =
        assignments.size() == 1 ? *assignments[0].instruction : as_selection(module_, step_, reg, usage_);
    if (!copy || !may_run_for_any_row(*copy)) return std::nullopt;
    for (Reg& operand : copy->operands) {
      const std::optional<Reg> known = copy_of(operand, depth);
      if (!known) return std::nullopt;
      operand = *known;
    }
    copy->results = {new_like(reg)};
    return found_.code_.emplace_back(std::move(*copy)).results[0];
  }

  bool may_run_for_any_row(const Instruction& instruction) const {
    if (instruction.op == Op::kNative && instruction.text == "pipe_string_equal") {
      return std::ranges::any_of(instruction.operands, [&](Reg side) {
        const Instruction* literal = usage_.definition(side, Op::kConstant);
        return literal != nullptr && literal->text.size() <= rt::String::kInlineCapacity;
      });
    }
    return instruction.op == Op::kConstant ||
           (is_cheap(module_, instruction) && !own_effects(module_, instruction).any());
  }

  Reg new_like(Reg reg) { return module_.new_register(module_.type_of(reg)); }

  Module& module_;
  const Instruction& transform_;
  Region& step_;
  const Usage usage_;
  std::unordered_map<Reg, std::optional<Reg>> copies_;
  RowTest found_;
};

std::optional<RowTest> RowTest::find(Module& module, Instruction& transform) {
  RowTest test = Finder(module, transform).find();
  return test.tests_.empty() ? std::nullopt : std::optional(std::move(test));
}

Reg RowTest::evaluate(Builder& builder, const std::function<Reg(std::size_t leaf)>& load) const {
  for (const auto& [leaf, reg] : leaves_) builder.assign({reg}, {load(leaf)});
  builder.add_all(code_);
  Reg passes = builder.boolean(true);
  for (const Reg test : tests_) passes = builder.compute(Op::kAnd, {passes, test});
  return passes;
}

}  // namespace pipec::ir
