// Constants, arithmetic and comparisons.
#include <llvm/ADT/StringSwitch.h>

#include <bit>

#include "compiler/codegen/emitter.h"
#include "compiler/lineage/constant_data.h"
#include "runtime/abi/lanes.h"

namespace pipec::codegen {

using ir::Op;
namespace intrinsic = llvm::Intrinsic;

Words Emitter::constant(const ir::Instruction& instruction) {
  const auto types = unit_.word_types(program_.type_of(instruction.results[0]));
  if (types.size() == 1) return {converted(ir_.getInt64(instruction.number), types[0])};

  const std::string& text = instruction.text;
  const rt::String string = ir::words_of_literal(text);
  llvm::Value* data = string.is_inline()
                          ? converted(ir_.getInt64(std::bit_cast<rt::Word>(string.data)), types[0])
                          : unit_.text(text, true);
  return {data, ir_.getInt64(string.size_and_flags)};
}

llvm::Value* Emitter::converted(llvm::Value* word, llvm::Type* type) {
  if (word->getType() == type) return word;
  if (word->getType()->isIntegerTy(1)) return converted(ir_.CreateZExt(word, ir_.getInt64Ty()), type);
  if (type->isIntegerTy(1)) return ir_.CreateIsNotNull(word);
  return ir_.CreateBitOrPointerCast(word, type);
}

llvm::Value* Emitter::scalar(const ir::Instruction& instruction) {
  llvm::Value* left = word(instruction.operands[0]);
  llvm::Value* right = instruction.operands.size() > 1 ? word(instruction.operands[1]) : nullptr;
  const auto shift_count = [&] { return ir_.CreateAnd(right, 63); };
  switch (const Op op = instruction.op) {
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMultiply:
    case Op::kDivide:
    case Op::kRemainder:
    case Op::kNegate:
      return left->getType()->isFPOrFPVectorTy() ? float_arithmetic(op, left, right)
                                                 : checked_arithmetic(op, left, right);
    case Op::kWrappingAdd:
      return ir_.CreateAdd(left, right);
    case Op::kWrappingSubtract:
      return ir_.CreateSub(left, right);
    case Op::kWrappingMultiply:
      return ir_.CreateMul(left, right);
    case Op::kIncrement:
      return ir_.CreateNSWAdd(left, ir_.getInt64(1));
    case Op::kCarry: {
      llvm::Value* overflows =
          ir_.CreateExtractValue(ir_.CreateBinaryIntrinsic(intrinsic::sadd_with_overflow, left, right), 1);
      return ir_.CreateSelect(overflows, ir_.CreateOr(ir_.CreateAShr(right, 63), 1), ir_.getInt64(0));
    }
    case Op::kAnd:
      return ir_.CreateAnd(left, right);
    case Op::kOr:
      return ir_.CreateOr(left, right);
    case Op::kXor:
      return ir_.CreateXor(left, right);
    case Op::kNot:
      return ir_.CreateNot(left);
    case Op::kShiftLeft:
      return ir_.CreateShl(left, shift_count());
    case Op::kShiftRight:
      return ir_.CreateAShr(left, shift_count());
    case Op::kShiftRightUnsigned:
      return ir_.CreateLShr(left, shift_count());
    case Op::kTrailingZeros:
      return ir_.CreateBinaryIntrinsic(intrinsic::cttz, left, ir_.getFalse());
    case Op::kLeadingZeros:
      return ir_.CreateBinaryIntrinsic(intrinsic::ctlz, left, ir_.getFalse());
    case Op::kToFloat:
      return ir_.CreateSIToFP(left, ir_.getDoubleTy());
    case Op::kTruncate:
      return ir_.CreateFPToSI(left, ir_.getInt64Ty());
    case Op::kSpread:
      return ir_.CreateVectorSplat(rt::kLanes, left);
    case Op::kMath:
      return math(instruction.text, left);
    case Op::kSelect:
      return ir_.CreateSelect(left, right, word(instruction.operands[2]));
    case Op::kRarely:
      return ir_.CreateIntrinsic(intrinsic::expect, {left->getType()}, {left, ir_.getFalse()});
    case Op::kRank:
      return rank(left, right);
    case Op::kLeastLane:
      return least_lane(rank(left, right), word(instruction.operands[2]), word(instruction.operands[3]));
    case Op::kMin:
    case Op::kMax:
      return extreme(op == Op::kMax, left, right);
    default:
      return compare(op, left, right);
  }
}

llvm::Value* Emitter::rank(llvm::Value* key, llvm::Value* flip) {
  llvm::Type* type = key->getType()->getWithNewType(ir_.getInt64Ty());
  if (type->isVectorTy()) flip = ir_.CreateVectorSplat(rt::kLanes, flip);
  // Adding zero turns -0.0 into 0.0.
  llvm::Value* bits =
      ir_.CreateBitCast(ir_.CreateFAdd(key, llvm::Constant::getNullValue(key->getType())), type);
  llvm::Value* order = ir_.CreateXor(bits, ir_.CreateLShr(ir_.CreateAShr(bits, 63), 1));
  return ir_.CreateXor(
      ir_.CreateSelect(ir_.CreateFCmpUNO(key, key), llvm::ConstantInt::get(type, INT64_MAX - 1), order),
      flip);
}

llvm::Value* Emitter::least_lane(llvm::Value* ranks, llvm::Value* first, llvm::Value* end) {
  llvm::Type* mask = ir_.getIntNTy(rt::kLanes);
  llvm::Value* in_range = ir_.CreateTrunc(
      ir_.CreateSub(ir_.CreateShl(ir_.getInt64(1), end), ir_.CreateShl(ir_.getInt64(1), first)), mask);
  ranks = ir_.CreateSelect(ir_.CreateBitCast(in_range, ranks->getType()->getWithNewBitWidth(1)), ranks,
                           llvm::ConstantInt::get(ranks->getType(), INT64_MAX));
  llvm::Value* is_least =
      ir_.CreateICmpEQ(ranks, ir_.CreateVectorSplat(rt::kLanes, ir_.CreateIntMinReduce(ranks, true)));
  return ir_.CreateZExt(
      ir_.CreateBinaryIntrinsic(intrinsic::cttz, ir_.CreateBitCast(is_least, mask), ir_.getTrue()),
      ir_.getInt64Ty());
}

llvm::Value* Emitter::extreme(bool greatest, llvm::Value* left, llvm::Value* right) {
  const auto pick = [&](Op less) {
    return ir_.CreateSelect(greatest ? compare(less, left, right) : compare(less, right, left), right, left);
  };
  if (!left->getType()->isDoubleTy()) return pick(Op::kKeyLess);

  // Without a NaN it is one instruction, and the branch is off the chain of a running minimum.
  llvm::AllocaInst* result = stack_slot(left->getType());
  ir_.CreateStore(pick(Op::kLess), result);
  when(ir_.CreateFCmpUNO(left, right), Chance::kUnlikely, [&] {
    llvm::Value* nan = ir_.CreateFAdd(left, right);
    ir_.CreateStore(greatest ? nan : ir_.CreateSelect(ir_.CreateFCmpORD(right, right), right, left), result);
    ir_.CreateIntrinsic(intrinsic::sideeffect, {});  // Keeps LLVM from making the branch a select.
  });
  return ir_.CreateLoad(left->getType(), result);
}

llvm::Value* Emitter::float_arithmetic(Op op, llvm::Value* left, llvm::Value* right) {
  switch (op) {
    case Op::kAdd:
      return ir_.CreateFAdd(left, right);
    case Op::kSubtract:
      return ir_.CreateFSub(left, right);
    case Op::kMultiply:
      return ir_.CreateFMul(left, right);
    case Op::kDivide:
      return ir_.CreateFDiv(left, right);
    case Op::kRemainder:
      return ir_.CreateFRem(left, right);
    default:
      return ir_.CreateFNeg(left);
  }
}

llvm::Value* Emitter::checked_arithmetic(Op op, llvm::Value* left, llvm::Value* right) {
  if (op == Op::kAdd) return checked(intrinsic::sadd_with_overflow, left, right);
  if (op == Op::kSubtract) return checked(intrinsic::ssub_with_overflow, left, right);
  if (op == Op::kMultiply) return checked(intrinsic::smul_with_overflow, left, right);
  if (op == Op::kNegate) return checked(intrinsic::ssub_with_overflow, ir_.getInt64(0), left);

  const auto* divisor = llvm::dyn_cast<llvm::ConstantInt>(right);
  if (divisor == nullptr || divisor->getSExtValue() <= 0) {
    fail_when(ir_.CreateIsNull(right), "pipe_fail_division");
    // The least Int divided by -1 traps, even for its remainder, which is 0.
    llvm::Value* is_minus_one = ir_.CreateICmpEQ(right, ir_.getInt64(-1));
    if (op == Op::kDivide) {
      fail_when(ir_.CreateAnd(is_minus_one, ir_.CreateICmpEQ(left, ir_.getInt64(INT64_MIN))),
                "pipe_fail_overflow");
    } else {
      right = ir_.CreateSelect(is_minus_one, ir_.getInt64(1), right);
    }
  }
  return op == Op::kDivide ? ir_.CreateSDiv(left, right) : ir_.CreateSRem(left, right);
}

llvm::Value* Emitter::checked(intrinsic::ID operation, llvm::Value* left, llvm::Value* right) {
  llvm::Value* outcome = ir_.CreateBinaryIntrinsic(operation, left, right);
  fail_when(ir_.CreateExtractValue(outcome, 1), "pipe_fail_overflow");
  return ir_.CreateExtractValue(outcome, 0);
}

llvm::Value* Emitter::compare(Op op, llvm::Value* left, llvm::Value* right) {
  if (!left->getType()->isFPOrFPVectorTy()) {
    if (op == Op::kEqual || op == Op::kKeyEqual) return ir_.CreateICmpEQ(left, right);
    const auto less = op == Op::kLessOrEqual ? llvm::CmpInst::ICMP_SLE : llvm::CmpInst::ICMP_SLT;
    return ir_.CreateICmp(left->getType()->isIntegerTy(1) ? llvm::ICmpInst::getUnsignedPredicate(less) : less,
                          left, right);
  }
  switch (op) {
    case Op::kLess:
      return ir_.CreateFCmpOLT(left, right);
    case Op::kLessOrEqual:
      return ir_.CreateFCmpOLE(left, right);
    case Op::kEqual:
      return ir_.CreateFCmpOEQ(left, right);
    case Op::kKeyLess:
      return ir_.CreateAnd(ir_.CreateFCmpULT(left, right), ir_.CreateFCmpORD(left, left));
    default: {
      llvm::Value* are_both_nan =
          ir_.CreateAnd(ir_.CreateFCmpUNO(left, left), ir_.CreateFCmpUNO(right, right));
      return ir_.CreateOr(ir_.CreateFCmpOEQ(left, right), are_both_nan);
    }
  }
}

llvm::Value* Emitter::math(const std::string& name, llvm::Value* operand) {
  // Only those with one right answer, so that every CPU agrees.
  const intrinsic::ID exact = llvm::StringSwitch<intrinsic::ID>(name)
                                  .Case("sqrt", intrinsic::sqrt)
                                  .Case("fabs", intrinsic::fabs)
                                  .Case("floor", intrinsic::floor)
                                  .Case("ceil", intrinsic::ceil)
                                  .Case("round", intrinsic::round)
                                  .Case("trunc", intrinsic::trunc)
                                  .Default(intrinsic::not_intrinsic);
  if (exact != intrinsic::not_intrinsic) return ir_.CreateUnaryIntrinsic(exact, operand);
  auto* result = llvm::cast<llvm::CallInst>(call(name, {operand}, ir_.getDoubleTy()));
  result->setDoesNotAccessMemory();
  result->setDoesNotThrow();
  return result;
}

}  // namespace pipec::codegen
