// Loads, stores and References, laid out as runtime/abi/value.h says.
#include <cstddef>

#include "compiler/codegen/emitter.h"
#include "runtime/abi/value.h"

namespace pipec::codegen {

using ir::Op;

bool Emitter::emit_memory(const ir::Instruction& instruction) {
  const ir::Regs& operands = instruction.operands;
  const auto give = [&](const Words& words) { set(instruction.results[0], words); };
  switch (instruction.op) {
    case Op::kLength:
      give({length(operands[0])});
      break;
    case Op::kCheckIndex:
      fail_when(ir_.CreateICmpUGE(word(operands[0]), word(operands[1])), "pipe_fail_index",
                {word(operands[0]), word(operands[1])});
      break;
    case Op::kItems:
      give({word(operands[0])});
      break;
    case Op::kOffset:
      give({ir_.CreateInBoundsGEP(llvm::ArrayType::get(ir_.getInt64Ty(), instruction.number),
                                  word(operands[0]), word(operands[1]))});
      break;
    case Op::kLoad:
      load(instruction.type, word(operands[0]), instruction.results);
      break;
    case Op::kTake:
      load(instruction.type, word(operands[0]), instruction.results);
      // What stays behind is released if the job fails before a new value is stored.
      for (const rt::Type::Leaf& leaf : instruction.type->references) {
        ir_.CreateAlignedStore(ir_.getInt64(0), word_address(word(operands[0]), leaf.offset + 1),
                               kWordAlignment);
      }
      break;
    case Op::kStore:
      store(instruction.type, word(operands[0]), llvm::ArrayRef(operands).drop_front());
      break;
    case Op::kBorrowList:
      give({word(operands[0]), word(operands[1])});
      break;
    case Op::kReserve:
      give(reserve(operands[0], word(operands[1])));
      break;
    case Op::kSetLength: {
      const Words list = get(operands[0]);
      give({list[0], ir_.CreateOr(ir_.CreateAnd(list[1], rt::kOwnedBit), word(operands[1]))});
      break;
    }
    case Op::kDetach:
      give(detach(operands[0]));
      break;
    case Op::kFlags:
      give({get(operands[0])[1]});
      break;
    case Op::kRetain:
      retain(operands[0]);
      break;
    case Op::kRelease:
      release(operands[0]);
      break;
    case Op::kKeepAlive:
      break;
    case Op::kReinterpret: {
      Words words = get(operands[0]);
      words[0] = converted(words[0], unit_.word_types(program_.type_of(instruction.results[0]))[0]);
      give(words);
      break;
    }
    case Op::kScratch:
      give({stack_slot(llvm::ArrayType::get(ir_.getInt64Ty(), instruction.number))});
      break;
    case Op::kData:
      give({unit_.data(instruction.number)});
      break;
    default:
      return false;
  }
  return true;
}

llvm::Value* Emitter::word_address(llvm::Value* address, std::int64_t index) {
  return index == 0 ? address
                    : ir_.CreateInBoundsPtrAdd(address, ir_.getInt64(index * std::int64_t{sizeof(rt::Word)}));
}

void Emitter::load(const rt::Type* type, llvm::Value* address, llvm::ArrayRef<ir::Reg> results) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    Words words;
    for (llvm::Type* word_type : unit_.word_types(program_.type_of(results[i]))) {
      llvm::Value* place = word_address(address, type->leaves[i].offset + std::ssize(words));
      llvm::Type* stored = word_type->isIntegerTy() ? ir_.getInt64Ty() : word_type;
      words.push_back(converted(ir_.CreateAlignedLoad(stored, place, kWordAlignment), word_type));
    }
    set(results[i], words);
  }
}

void Emitter::store(const rt::Type* type, llvm::Value* address, llvm::ArrayRef<ir::Reg> values) {
  for (std::size_t i = 0; i < type->leaves.size(); ++i) {
    std::int64_t offset = type->leaves[i].offset;
    for (llvm::Value* value : get(values[i])) {
      if (value->getType()->isIntegerTy()) value = converted(value, ir_.getInt64Ty());
      ir_.CreateAlignedStore(value, word_address(address, offset++), kWordAlignment);
    }
  }
}

llvm::Value* Emitter::length(ir::Reg reference) {
  llvm::Value* size_and_flags = get(reference)[1];
  if (!program_.is(reference, rt::Kind::kString)) return ir_.CreateAnd(size_and_flags, ~rt::kOwnedBit);
  return ir_.CreateSelect(is_long(size_and_flags), ir_.CreateAnd(size_and_flags, rt::String::kLongBit - 1),
                          ir_.CreateLShr(size_and_flags, 56));
}

llvm::Value* Emitter::is_long(llvm::Value* size_and_flags) {
  return ir_.CreateIsNotNull(ir_.CreateAnd(size_and_flags, rt::String::kLongBit));
}

llvm::Value* Emitter::is_owned(const Words& reference) {
  return ir_.CreateIsNeg(reference[1]);
}

llvm::Value* Emitter::header_field(const Words& reference, std::size_t offset) {
  return ir_.CreatePtrAdd(reference[0], ir_.getInt64(offset - sizeof(rt::Header)));
}

void Emitter::retain(ir::Reg reference) {
  const Words words = get(reference);
  when(is_owned(words), Chance::kUnlikely, [&] {
    llvm::Value* count = header_field(words, offsetof(rt::Header, references));
    llvm::Value* old = ir_.CreateAlignedLoad(ir_.getInt64Ty(), count, kWordAlignment);
    ir_.CreateAlignedStore(ir_.CreateAdd(old, ir_.getInt64(1)), count, kWordAlignment);
  });
}

void Emitter::release(ir::Reg reference) {
  const Words words = get(reference);
  const auto call_runtime = [&] {
    call("pipe_release", {type_pointer(program_.type_of(reference)), words[0], words[1]});
  };
  if (source_.is_cold) return call_runtime();
  when(is_owned(words), Chance::kUnlikely, call_runtime);
}

Words Emitter::reserve(ir::Reg list, llvm::Value* extra) {
  const Words words = get(list);
  llvm::Value* needs_runtime = ir_.getTrue();
  if (!source_.is_cold && !llvm::isa<llvm::Constant>(words[1])) {
    llvm::AllocaInst* is_lacking = stack_slot(ir_.getInt1Ty());
    ir_.CreateStore(ir_.getTrue(), is_lacking);
    when(is_owned(words), Chance::kUnknown, [&] {
      const auto field = [&](std::size_t offset) {
        return ir_.CreateAlignedLoad(ir_.getInt64Ty(), header_field(words, offset), kWordAlignment);
      };
      llvm::Value* lacks = ir_.CreateICmpNE(field(offsetof(rt::Header, references)), ir_.getInt64(1));
      if (extra != ir_.getInt64(0)) {
        lacks = ir_.CreateOr(
            lacks,
            ir_.CreateICmpSLT(ir_.CreateSub(field(offsetof(rt::Header, capacity)), length(list)), extra));
      }
      ir_.CreateStore(lacks, is_lacking);
    });
    needs_runtime = ir_.CreateLoad(ir_.getInt1Ty(), is_lacking);
  }
  return update_when(needs_runtime, list, [&](llvm::Value* address) {
    call("pipe_list_reserve", {type_pointer(program_.type_of(list)), address, extra, unit_.site(site_)});
  });
}

Words Emitter::detach(ir::Reg reference) {
  const rt::Type* type = program_.type_of(reference);
  const Words words = get(reference);
  llvm::Value* may_borrow = ir_.getTrue();
  if (type->kind == rt::Kind::kString) {
    may_borrow = ir_.CreateICmpSGE(words[1], ir_.getInt64(rt::String::kLongBit));
  } else if (!ir::is_deep(type)) {
    may_borrow = ir_.CreateNot(is_owned(words));
  }
  return update_when(may_borrow, reference,
                     [&](llvm::Value* address) { call("pipe_detach", {type_pointer(type), address}); });
}

/// The Reference goes through memory only on the slow path, so the quick one keeps it in registers.
Words Emitter::update_when(llvm::Value* condition, ir::Reg reference,
                           llvm::function_ref<void(llvm::Value* address)> update) {
  Words old = get(reference);
  if (condition == ir_.getFalse()) return old;
  Words updated;
  const auto slow_path = [&] {
    llvm::Value* address = stack_slot(llvm::ArrayType::get(ir_.getInt64Ty(), 2));
    store(program_.type_of(reference), address, {reference});
    update(address);
    for (std::int64_t i = 0; i < 2; ++i)
      updated.push_back(ir_.CreateAlignedLoad(old[i]->getType(), word_address(address, i), kWordAlignment));
  };
  if (condition == ir_.getTrue()) {
    slow_path();
    return updated;
  }

  llvm::BasicBlock* quick = ir_.GetInsertBlock();
  llvm::BasicBlock* slow = nullptr;
  when(condition, Chance::kUnlikely, [&] {
    slow_path();
    slow = ir_.GetInsertBlock();
  });
  Words either;
  for (std::size_t i = 0; i < 2; ++i) {
    llvm::PHINode* phi = ir_.CreatePHI(old[i]->getType(), 2);
    phi->addIncoming(old[i], quick);
    phi->addIncoming(updated[i], slow);
    either.push_back(phi);
  }
  return either;
}

}  // namespace pipec::codegen
