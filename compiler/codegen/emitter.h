// Writes one function's LLVM IR. Each emit_*.cpp file has one family of instructions.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/codegen/unit.h"

namespace pipec::codegen {

/// The words of one register.
using Words = llvm::SmallVector<llvm::Value*, 2>;

inline constexpr llvm::Align kWordAlignment = llvm::Align::Constant<8>();

class Emitter {
 public:
  Emitter(Unit& unit, const ir::Function& source, llvm::Function* function);

  void emit_function(bool is_entry_point);

 private:
  enum class Chance : std::uint8_t { kUnknown, kUnlikely };

  // emit_control.cpp
  void find_variables(const ir::Region& region, std::vector<const ir::Region*>& open);
  void emit(const ir::Region& region);
  void emit(const ir::Instruction& instruction);
  void emit_if(const ir::Instruction& instruction);
  void emit_return(const ir::Instruction& instruction);
  Words get(ir::Reg reg);
  llvm::Value* word(ir::Reg reg) { return get(reg)[0]; }
  Words all_words(const ir::Regs& regs);
  void set(ir::Reg reg, const Words& words);
  void set_all(const ir::Regs& regs, llvm::function_ref<llvm::Value*(unsigned word)> word_at);
  llvm::BasicBlock* new_block();
  void jump(llvm::BasicBlock* target);
  void continue_at(llvm::BasicBlock* unplaced);
  void when(llvm::Value* condition, Chance chance, llvm::function_ref<void()> body);
  llvm::AllocaInst* stack_slot(llvm::Type* type);

  // emit_branchless.cpp
  bool is_worth_flattening(const ir::Instruction& choice) const;
  void emit_flat(const ir::Instruction& instruction);
  llvm::Value* if_reached(llvm::Value* value, llvm::Value* otherwise);

  // emit_scalars.cpp
  Words constant(const ir::Instruction& instruction);
  llvm::Value* scalar(const ir::Instruction& instruction);
  llvm::Value* rank(llvm::Value* key, llvm::Value* flip);
  llvm::Value* least_lane(llvm::Value* ranks, llvm::Value* first, llvm::Value* end);
  llvm::Value* extreme(bool greatest, llvm::Value* left, llvm::Value* right);
  llvm::Value* float_arithmetic(ir::Op op, llvm::Value* left, llvm::Value* right);
  llvm::Value* checked_arithmetic(ir::Op op, llvm::Value* left, llvm::Value* right);
  llvm::Value* checked(llvm::Intrinsic::ID operation, llvm::Value* left, llvm::Value* right);
  llvm::Value* compare(ir::Op op, llvm::Value* left, llvm::Value* right);
  llvm::Value* math(const std::string& name, llvm::Value* operand);
  llvm::Value* converted(llvm::Value* word, llvm::Type* type);

  // emit_memory.cpp
  /// Gives false if the instruction is of another family.
  bool emit_memory(const ir::Instruction& instruction);
  void load(const rt::Type* type, llvm::Value* address, llvm::ArrayRef<ir::Reg> results);
  void store(const rt::Type* type, llvm::Value* address, llvm::ArrayRef<ir::Reg> values);
  llvm::Value* word_address(llvm::Value* address, std::int64_t index);
  llvm::Value* length(ir::Reg reference);
  llvm::Value* is_owned(const Words& reference);
  llvm::Value* is_long(llvm::Value* size_and_flags);
  llvm::Value* header_field(const Words& reference, std::size_t offset);
  void retain(ir::Reg reference);
  void release(ir::Reg reference);
  Words reserve(ir::Reg list, llvm::Value* extra);
  Words detach(ir::Reg reference);
  Words update_when(llvm::Value* condition, ir::Reg reference,
                    llvm::function_ref<void(llvm::Value* address)> update);

  // emit_calls.cpp
  void emit_native(const ir::Instruction& instruction);
  void emit_call(const ir::Instruction& instruction);
  llvm::Value* call(llvm::StringRef native, llvm::ArrayRef<llvm::Value*> arguments,
                    llvm::Type* result = nullptr);
  void fail_when(llvm::Value* condition, llvm::StringRef native,
                 llvm::SmallVector<llvm::Value*> arguments = {});
  llvm::Value* type_pointer(const rt::Type* type);
  void fill_type_table();

  Unit& unit_;
  const ir::Module& program_;
  const ir::Function& source_;
  llvm::Function* function_;
  llvm::IRBuilder<> ir_;
  llvm::BasicBlock* entry_;
  Span site_;
  llvm::DenseMap<ir::Reg, Words> values_;
  /// Stack slots, for the registers that are assigned again or used outside the region that assigns them.
  llvm::DenseMap<ir::Reg, llvm::SmallVector<llvm::AllocaInst*, 2>> variables_;
  llvm::DenseMap<ir::Reg, const ir::Region*> homes_;
  llvm::DenseMap<ir::Label, llvm::BasicBlock*> block_ends_;
  /// Within a flattened choice: whether control would be here, and whether it would have left each block.
  llvm::Value* is_reached_ = nullptr;
  llvm::DenseMap<ir::Label, llvm::Value*> was_left_;
};

}  // namespace pipec::codegen
