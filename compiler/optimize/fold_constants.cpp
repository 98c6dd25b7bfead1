#include <optional>
#include <unordered_map>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"

namespace pipec::ir {
namespace {

class ConstantFolder {
 public:
  explicit ConstantFolder(Module& module) : module_(module) {}

  void run(Region& region) {
    walk_and_edit(region, [&](Instruction& instruction) {
      if (instruction.op == Op::kIf) {
        choose_branch(instruction);
      } else if (const std::optional<std::int64_t> value = value_of(instruction)) {
        instruction = {
            .op = Op::kConstant, .results = instruction.results, .number = *value, .site = instruction.site};
      }
      if (instruction.op == Op::kDivide || instruction.op == Op::kRemainder) note_divisor(instruction);
      if (instruction.op == Op::kConstant) constants_[instruction.results[0]] = &instruction;
    });
  }

 private:
  const Instruction* constant(Reg reg) const {
    const auto found = constants_.find(reg);
    return found == constants_.end() ? nullptr : found->second;
  }

  void note_divisor(Instruction& division) const {
    const Instruction* divisor = constant(division.operands[1]);
    if (divisor != nullptr && module_.is(division.results[0], rt::Kind::kInt))
      division.number = divisor->number;
  }

  void choose_branch(Instruction& choice) {
    const Instruction* condition = constant(choice.operands[0]);
    if (condition == nullptr) return;
    choice.regions.erase(choice.regions.begin() + (condition->number != 0 ? 1 : 0));
    choice.op = Op::kBlock;
    choice.operands.clear();
    choice.label = module_.new_label();
  }

  std::optional<std::int64_t> value_of(const Instruction& instruction) const {
    if (instruction.operands.empty() || instruction.operands.size() > 2) return std::nullopt;
    const Instruction* first = constant(instruction.operands.front());
    const Instruction* last = constant(instruction.operands.back());
    if (first == nullptr || last == nullptr || module_.is(first->results[0], rt::Kind::kFloat))
      return std::nullopt;
    const std::int64_t left = first->number;
    const std::int64_t right = last->number;
    switch (instruction.op) {
      case Op::kLength:
        return std::ssize(first->text);
      case Op::kNot:
        return left == 0;
      case Op::kEqual:
      case Op::kKeyEqual:
        return left == right;
      case Op::kLess:
      case Op::kKeyLess:
        return left < right;
      case Op::kLessOrEqual:
        return left <= right;
      case Op::kMin:
        return std::min(left, right);
      case Op::kMax:
        return std::max(left, right);
      case Op::kNegate:
        return left == INT64_MIN ? std::nullopt : std::optional(-left);
      case Op::kNative:
        return instruction.text == "pipe_string_equal"
                   ? std::optional<std::int64_t>(first->text == last->text)
                   : std::nullopt;
      default:
        return std::nullopt;
    }
  }

  Module& module_;
  std::unordered_map<Reg, const Instruction*> constants_;
};

}  // namespace

void fold_constants(Module& module) {
  // Twice, since a branch that is chosen may make a value constant.
  for (int round = 0; round < 2; ++round) {
    for (Function& function : module.functions) ConstantFolder(module).run(function.region);
    simplify(module);
  }
}

}  // namespace pipec::ir
