// Small choices without branches. LLVM flattens those by itself only where they have no overflow checks, and
// a branch that depends on the data is mispredicted often enough to cost more than both of its arms.
#include <utility>

#include "compiler/codegen/emitter.h"

namespace pipec::codegen {
namespace {

using ir::Op;

/// Adds up what a choice does, and gives up at the first thing that cannot run unconditionally.
struct Survey {
  static constexpr int kMostWork = 8;

  bool add(const ir::Instruction& instruction) {
    if (instruction.op == Op::kBlock) labels.push_back(instruction.label);
    if (instruction.op == Op::kExit) return llvm::is_contained(labels, instruction.label);
    if (instruction.op != Op::kIf && instruction.op != Op::kBlock && !ir::is_cheap(program, instruction)) {
      return false;
    }
    work += instruction.op == Op::kConstant || instruction.op == Op::kCopy || instruction.op == Op::kBlock
                ? 0
                : 1;
    has_check |= ir::own_effects(program, instruction).fails;
    return work <= kMostWork && llvm::all_of(instruction.regions, [&](const ir::Region& region) {
             return llvm::all_of(region.body, [&](const ir::Instruction& inner) { return add(inner); });
           });
  }

  const ir::Module& program;
  llvm::SmallVector<ir::Label> labels;
  int work = 0;
  bool has_check = false;
};

}  // namespace

bool Emitter::is_worth_flattening(const ir::Instruction& choice) const {
  if (source_.is_cold || (choice.op != Op::kIf && choice.op != Op::kBlock)) return false;
  Survey survey{program_};
  return survey.add(choice) && survey.has_check;
}

void Emitter::emit_flat(const ir::Instruction& instruction) {
  if (instruction.op == Op::kIf) {
    llvm::Value* condition = word(instruction.operands[0]);
    llvm::Value* otherwise = if_reached(ir_.CreateNot(condition), ir_.getFalse());
    is_reached_ = if_reached(condition, ir_.getFalse());
    emit(instruction.regions[0]);
    llvm::Value* after_first = std::exchange(is_reached_, otherwise);
    emit(instruction.regions[1]);
    is_reached_ = ir_.CreateOr(after_first, is_reached_);
  } else if (instruction.op == Op::kBlock) {
    was_left_[instruction.label] = ir_.getFalse();
    emit(instruction.regions[0]);
    is_reached_ = ir_.CreateOr(is_reached_, was_left_[instruction.label]);
  } else if (instruction.op == Op::kExit) {
    llvm::Value*& was_left = was_left_[instruction.label];
    was_left = ir_.CreateOr(std::exchange(is_reached_, ir_.getFalse()), was_left);
  } else {
    emit(instruction);
  }
}

llvm::Value* Emitter::if_reached(llvm::Value* value, llvm::Value* otherwise) {
  llvm::Value* chosen = ir_.CreateSelect(is_reached_, value, otherwise);
  // Or the back end may make a branch of it again.
  if (auto* select = llvm::dyn_cast<llvm::SelectInst>(chosen)) {
    select->setMetadata(llvm::LLVMContext::MD_unpredictable, llvm::MDNode::get(unit_.context, {}));
  }
  return chosen;
}

}  // namespace pipec::codegen
