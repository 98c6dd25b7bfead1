#include "compiler/codegen/unit.h"

#include <fmt/format.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <stdexcept>

#include "compiler/codegen/emitter.h"
#include "runtime/abi/value.h"

namespace pipec::codegen {

TypeTable collect_types(const ir::Module& program) {
  TypeTable types;
  const auto add = [&](const rt::Type* type) {
    if (!std::ranges::contains(types, type)) types.push_back(type);
  };
  for (const ir::Function& function : program.functions) {
    ir::walk(function.region, [&](const ir::Instruction& instruction) {
      const ir::Op op = instruction.op;
      if (op == ir::Op::kRelease || op == ir::Op::kReserve || op == ir::Op::kDetach) {
        add(program.type_of(instruction.operands[0]));
      }
      for (const ir::Passing& passing : instruction.passing) {
        if (passing.kind == ir::Passing::Kind::kType) add(passing.type);
      }
    });
  }
  return types;
}

Unit::Unit(const ir::Module& program, const TypeTable& types, bool with_line_tables)
    : program(program), types(types), module_("job", context) {
  auto* table =
      llvm::ArrayType::get(llvm::PointerType::getUnqual(context), std::max<std::size_t>(types.size(), 1));
  type_table_ = new llvm::GlobalVariable(module_, table, false, llvm::GlobalValue::ExternalLinkage, nullptr,
                                         "pipe_job_types");
  if (with_line_tables) {
    module_.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
    debug_.emplace(module_);
    debug_->createCompileUnit(llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_C),
                              debug_->createFile("job", "."), "pipec", true, "", 0, "",
                              llvm::DICompileUnit::LineTablesOnly);
  }
}

void Unit::define(std::size_t index) {
  const ir::Function& source = program.functions[index];
  llvm::Function* defined = function(index);
  if (index == 0) type_table_->setInitializer(llvm::Constant::getNullValue(type_table_->getValueType()));
  if (debug_ && source.site.file != nullptr) {
    llvm::DIFile* file = debug_file(source.site);
    const auto line = static_cast<unsigned>(line_of(source.site));
    defined->setSubprogram(
        debug_->createFunction(file, defined->getName(), "", file, line, debug_->createSubroutineType({}),
                               line, llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition));
  }
  Emitter(*this, source, defined).emit_function(index == 0);
}

llvm::Module& Unit::finish() {
  if (debug_) debug_->finalize();
  std::string faults;
  llvm::raw_string_ostream fault_stream(faults);
  if (llvm::verifyModule(module_, &fault_stream)) {
    throw std::logic_error("invalid LLVM IR was generated: " + faults);
  }
  return module_;
}

llvm::DIFile* Unit::debug_file(Span span) {
  return debug_->createFile(span.file->path, ".");
}

llvm::DebugLoc Unit::location(Span span, llvm::Function* function) {
  llvm::DISubprogram* scope = function->getSubprogram();
  if (scope == nullptr) return {};
  const bool is_in_its_file = span.file != nullptr && scope->getFilename() == span.file->path;
  return llvm::DILocation::get(context, is_in_its_file ? line_of(span) : scope->getLine(), 0, scope);
}

llvm::SmallVector<llvm::Type*, 2> Unit::word_types(const rt::Type* leaf) {
  llvm::Type* pointer = llvm::PointerType::getUnqual(context);
  llvm::Type* integer = llvm::Type::getInt64Ty(context);
  if (leaf == ir::Module::kAddress) return {pointer};
  if (leaf == ir::lanes_type())
    return {llvm::FixedVectorType::get(llvm::Type::getDoubleTy(context), leaf->words)};
  if (leaf->is_reference()) return {pointer, integer};
  if (leaf->kind == rt::Kind::kBool) return {llvm::Type::getInt1Ty(context)};
  return {leaf->kind == rt::Kind::kFloat ? llvm::Type::getDoubleTy(context) : integer};
}

llvm::Function* Unit::function(std::size_t index) {
  llvm::Function*& declared = functions_[index];
  if (declared != nullptr) return declared;

  const ir::Function& source = program.functions[index];
  llvm::SmallVector<llvm::Type*> parameters;
  llvm::SmallVector<llvm::Type*> results;
  for (const ir::Reg reg : source.region.parameters) parameters.append(word_types(program.type_of(reg)));
  for (const rt::Type* leaf : source.result_types) results.append(word_types(leaf));
  llvm::Type* result =
      results.empty() ? llvm::Type::getVoidTy(context) : llvm::StructType::get(context, results);

  // Profilers show this name.
  const std::string name = index == 0 ? source.name
                                      : fmt::format("{} {}:{} #{}", source.name,
                                                    llvm::sys::path::filename(source.site.file->path).str(),
                                                    line_of(source.site), index);
  declared = llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                                    llvm::GlobalValue::ExternalLinkage, name, module_);
  declared->setUWTableKind(llvm::UWTableKind::Sync);  // Failures unwind through it.
  return declared;
}

llvm::FunctionCallee Unit::native(llvm::StringRef name, llvm::Type* result,
                                  llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Type*> parameters;
  for (const llvm::Value* argument : arguments) parameters.push_back(argument->getType());
  return module_.getOrInsertFunction(name, llvm::FunctionType::get(result, parameters, false));
}

llvm::Constant* Unit::type_slot(const rt::Type* type) {
  const auto index = static_cast<std::uint64_t>(std::ranges::find(types, type) - types.begin());
  return llvm::ConstantExpr::getInBoundsGetElementPtr(
      llvm::PointerType::getUnqual(context), type_table_,
      llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), index));
}

llvm::GlobalVariable* Unit::constant(llvm::Constant* value) {
  auto* global =
      new llvm::GlobalVariable(module_, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value);
  global->setAlignment(llvm::Align(sizeof(rt::Word)));
  return global;
}

llvm::Constant* Unit::text(const std::string& text, bool is_padded) {
  const std::string bytes = text + std::string(is_padded ? rt::kReadPadding : 0, '\0');
  llvm::Constant*& known = texts_[bytes];
  if (known == nullptr) known = constant(llvm::ConstantDataArray::getString(context, bytes));
  return known;
}

llvm::Constant* Unit::site(Span span) {
  llvm::Constant*& known = sites_[{span.file, span.begin, span.end}];
  if (known == nullptr)
    known = text(span.file == nullptr ? "" : describe_place(span) + "\n" + render_excerpt(span));
  return known;
}

llvm::Constant* Unit::data(std::size_t index) {
  if (const auto known = data_.find(index); known != data_.end()) return known->second;
  llvm::SmallVector<llvm::Constant*> fields;
  for (const auto& field : program.data[index].fields) {
    if (const auto* number = std::get_if<std::int64_t>(&field)) {
      fields.push_back(llvm::ConstantInt::getSigned(llvm::Type::getInt64Ty(context), *number));
    } else if (const auto* string = std::get_if<std::string>(&field)) {
      fields.push_back(text(*string, true));
    } else if (const auto* address = std::get_if<ir::Data::FunctionAddress>(&field)) {
      fields.push_back(function(address->index));
    } else {
      fields.push_back(data(std::get<ir::Data::DataAddress>(field).index));
    }
  }
  return data_[index] = constant(llvm::ConstantStruct::getAnon(fields));
}

}  // namespace pipec::codegen
