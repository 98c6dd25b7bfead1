// Registers, regions and jumps.
#include <llvm/IR/MDBuilder.h>

#include "compiler/codegen/emitter.h"

namespace pipec::codegen {

using ir::Op;

Emitter::Emitter(Unit& unit, const ir::Function& source, llvm::Function* function)
    : unit_(unit),
      program_(unit.program),
      source_(source),
      function_(function),
      ir_(unit.context),
      entry_(new_block()),
      site_(source.site) {}

void Emitter::emit_function(bool is_entry_point) {
  llvm::BasicBlock* start = new_block();
  ir_.SetInsertPoint(start);
  std::vector<const ir::Region*> open;
  find_variables(source_.region, open);

  ir_.SetCurrentDebugLocation(unit_.location(site_, function_));
  set_all(source_.region.parameters, [&](unsigned word) { return function_->getArg(word); });
  if (is_entry_point) fill_type_table();
  emit(source_.region);
  if (ir_.GetInsertBlock() != nullptr) ir_.CreateUnreachable();

  ir_.SetInsertPoint(entry_);
  ir_.CreateBr(start);
}

void Emitter::find_variables(const ir::Region& region, std::vector<const ir::Region*>& open) {
  const auto make_variable = [&](ir::Reg reg) {
    auto& slots = variables_[reg];
    if (!slots.empty()) return;
    for (llvm::Type* type : unit_.word_types(program_.type_of(reg))) slots.push_back(stack_slot(type));
  };
  open.push_back(&region);
  for (const ir::Reg parameter : region.parameters) homes_[parameter] = &region;
  for (const ir::Instruction& instruction : region.body) {
    for (const ir::Reg operand : instruction.operands) {
      if (!llvm::is_contained(open, homes_.lookup(operand))) make_variable(operand);
    }
    for (const ir::Reg result : instruction.results) {
      if (!homes_.try_emplace(result, &region).second) make_variable(result);
    }
    for (const ir::Region& inner : instruction.regions) find_variables(inner, open);
  }
  open.pop_back();
}

void Emitter::emit(const ir::Region& region) {
  for (const ir::Instruction& instruction : region.body) {
    if (ir_.GetInsertBlock() == nullptr) return;
    if (instruction.site.file != nullptr) site_ = instruction.site;
    ir_.SetCurrentDebugLocation(unit_.location(site_, function_));
    if (is_reached_ != nullptr) {
      emit_flat(instruction);
    } else if (is_worth_flattening(instruction)) {
      is_reached_ = ir_.getTrue();
      emit_flat(instruction);
      is_reached_ = nullptr;
    } else {
      emit(instruction);
    }
  }
}

void Emitter::emit(const ir::Instruction& instruction) {
  switch (instruction.op) {
    case Op::kConstant:
      return set(instruction.results[0], constant(instruction));
    case Op::kCopy:
      return set(instruction.results[0], get(instruction.operands[0]));
    case Op::kNative:
      return emit_native(instruction);
    case Op::kCall:
      return emit_call(instruction);
    case Op::kIf:
      return emit_if(instruction);
    case Op::kBlock: {
      llvm::BasicBlock* end = llvm::BasicBlock::Create(unit_.context);
      block_ends_[instruction.label] = end;
      emit(instruction.regions[0]);
      return continue_at(end);
    }
    case Op::kLoop: {
      llvm::BasicBlock* start = new_block();
      jump(start);
      ir_.SetInsertPoint(start);
      emit(instruction.regions[0]);
      return jump(start);
    }
    case Op::kExit:
      return jump(block_ends_.at(instruction.label));
    case Op::kReturn:
      return emit_return(instruction);
    case Op::kUnreachable:
      ir_.CreateUnreachable();
      return ir_.ClearInsertionPoint();
    default:
      if (!emit_memory(instruction)) set(instruction.results[0], {scalar(instruction)});
  }
}

void Emitter::emit_if(const ir::Instruction& instruction) {
  llvm::BasicBlock* end = llvm::BasicBlock::Create(unit_.context);
  llvm::BasicBlock* starts[2];
  for (std::size_t i = 0; i < 2; ++i)
    starts[i] = instruction.regions[i].body.empty() ? end : llvm::BasicBlock::Create(unit_.context);
  ir_.CreateCondBr(word(instruction.operands[0]), starts[0], starts[1]);
  ir_.ClearInsertionPoint();
  for (std::size_t i = 0; i < 2; ++i) {
    if (starts[i] == end) continue;
    continue_at(starts[i]);
    emit(instruction.regions[i]);
    jump(end);
  }
  continue_at(end);
}

void Emitter::emit_return(const ir::Instruction& instruction) {
  const Words words = all_words(instruction.operands);
  if (words.empty()) {
    ir_.CreateRetVoid();
  } else {
    ir_.CreateAggregateRet(words.data(), words.size());
  }
  ir_.ClearInsertionPoint();
}

Words Emitter::get(ir::Reg reg) {
  const auto variable = variables_.find(reg);
  if (variable == variables_.end()) return values_.at(reg);
  Words words;
  for (llvm::AllocaInst* slot : variable->second)
    words.push_back(ir_.CreateLoad(slot->getAllocatedType(), slot));
  return words;
}

Words Emitter::all_words(const ir::Regs& regs) {
  Words words;
  for (const ir::Reg reg : regs) words.append(get(reg));
  return words;
}

void Emitter::set(ir::Reg reg, const Words& words) {
  const auto variable = variables_.find(reg);
  if (variable == variables_.end()) {
    values_[reg] = words;
    return;
  }
  if (is_reached_ != nullptr) {
    ir_.CreateStore(if_reached(words[0], word(reg)), variable->second[0]);
    return;
  }
  for (std::size_t i = 0; i < words.size(); ++i) ir_.CreateStore(words[i], variable->second[i]);
}

void Emitter::set_all(const ir::Regs& regs, llvm::function_ref<llvm::Value*(unsigned word)> word_at) {
  unsigned next = 0;
  for (const ir::Reg reg : regs) {
    Words words = {word_at(next++)};
    if (program_.is_reference(reg)) words.push_back(word_at(next++));
    set(reg, words);
  }
}

llvm::BasicBlock* Emitter::new_block() {
  return llvm::BasicBlock::Create(unit_.context, "", function_);
}

/// Leaves no insertion point, which stands for code that cannot be reached.
void Emitter::jump(llvm::BasicBlock* target) {
  if (ir_.GetInsertBlock() != nullptr) ir_.CreateBr(target);
  ir_.ClearInsertionPoint();
}

void Emitter::continue_at(llvm::BasicBlock* unplaced) {
  jump(unplaced);
  if (unplaced->use_empty()) {
    delete unplaced;
    return;
  }
  unplaced->insertInto(function_);
  ir_.SetInsertPoint(unplaced);
}

void Emitter::when(llvm::Value* condition, Chance chance, llvm::function_ref<void()> body) {
  if (condition == ir_.getFalse()) return;
  llvm::BasicBlock* taken = new_block();
  llvm::BasicBlock* end = llvm::BasicBlock::Create(unit_.context);
  ir_.CreateCondBr(
      condition, taken, end,
      chance == Chance::kUnlikely ? llvm::MDBuilder(unit_.context).createBranchWeights(1, 50) : nullptr);
  ir_.SetInsertPoint(taken);
  body();
  continue_at(end);
}

llvm::AllocaInst* Emitter::stack_slot(llvm::Type* type) {
  return new llvm::AllocaInst(type, 0, nullptr, kWordAlignment, "", entry_);
}

}  // namespace pipec::codegen
