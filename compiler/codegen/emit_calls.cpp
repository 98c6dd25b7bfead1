// Calls to the runtime and to the program's own functions.
#include "compiler/codegen/emitter.h"

namespace pipec::codegen {

void Emitter::emit_native(const ir::Instruction& instruction) {
  using Kind = ir::Passing::Kind;
  llvm::ArrayRef<ir::Reg> operands = instruction.operands;
  llvm::SmallVector<llvm::Value*> arguments;
  llvm::Type* result_type = nullptr;
  for (const auto& [kind, type] : instruction.passing) {
    if (kind == Kind::kScalar) {
      llvm::Value* value = word(operands.consume_front());
      arguments.push_back(value->getType()->isIntegerTy() ? converted(value, ir_.getInt64Ty()) : value);
    } else if (kind == Kind::kType) {
      arguments.push_back(type_pointer(type));
    } else if (kind == Kind::kSite) {
      arguments.push_back(unit_.site(site_));
    } else if (kind == Kind::kReturned) {
      result_type = unit_.word_types(type)[0];
    } else {
      arguments.push_back(stack_slot(llvm::ArrayType::get(ir_.getInt64Ty(), std::max(type->words, 1))));
      if (kind == Kind::kOut) continue;
      store(type, arguments.back(), operands);
      operands = operands.drop_front(type->leaves.size());
    }
  }

  const bool returns_bool = result_type == ir_.getInt1Ty();
  llvm::Value* returned = call(instruction.text, arguments, returns_bool ? ir_.getInt64Ty() : result_type);

  llvm::ArrayRef<ir::Reg> results = instruction.results;
  for (std::size_t i = 0; i < instruction.passing.size(); ++i) {
    const auto& [kind, type] = instruction.passing[i];
    if (kind == Kind::kReturned) set(results.consume_front(), {converted(returned, result_type)});
    if (kind == Kind::kOut || kind == Kind::kInOut) {
      load(type, arguments[i], results.take_front(type->leaves.size()));
      results = results.drop_front(type->leaves.size());
    }
  }
}

void Emitter::emit_call(const ir::Instruction& instruction) {
  llvm::Value* returned = ir_.CreateCall(unit_.function(instruction.number), all_words(instruction.operands));
  set_all(instruction.results, [&](unsigned word) { return ir_.CreateExtractValue(returned, word); });
}

llvm::Value* Emitter::call(llvm::StringRef native, llvm::ArrayRef<llvm::Value*> arguments,
                           llvm::Type* result) {
  return ir_.CreateCall(unit_.native(native, result != nullptr ? result : ir_.getVoidTy(), arguments),
                        arguments);
}

void Emitter::fail_when(llvm::Value* condition, llvm::StringRef native,
                        llvm::SmallVector<llvm::Value*> arguments) {
  if (is_reached_ != nullptr) condition = ir_.CreateLogicalAnd(is_reached_, condition);
  // LLVM takes a branch that ends in `unreachable` for a very unlikely one by itself.
  when(condition, Chance::kUnknown, [&] {
    arguments.push_back(unit_.site(site_));
    call(native, arguments);
    ir_.CreateUnreachable();
    ir_.ClearInsertionPoint();
  });
}

llvm::Value* Emitter::type_pointer(const rt::Type* type) {
  return ir_.CreateAlignedLoad(ir_.getPtrTy(), unit_.type_slot(type), kWordAlignment);
}

void Emitter::fill_type_table() {
  if (unit_.types.empty()) return;
  std::string signatures;
  for (const rt::Type* type : unit_.types) signatures += type->signature + '\0';
  call("pipe_load_types", {unit_.text(signatures), unit_.type_slot(unit_.types[0])});
}

}  // namespace pipec::codegen
