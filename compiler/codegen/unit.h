#pragma once

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/lineage/ir.h"

namespace pipec::codegen {

/// The types that a program names at run time. Its entry point fills a table with them, in this order.
using TypeTable = std::vector<const rt::Type*>;
TypeTable collect_types(const ir::Module& program);

/// Some of a program's functions as one LLVM module, with the constants and declarations that they need.
class Unit {
 public:
  Unit(const ir::Module& program, const TypeTable& types, bool with_line_tables);

  void define(std::size_t function);
  llvm::Module& finish();

  llvm::Function* function(std::size_t index);
  llvm::FunctionCallee native(llvm::StringRef name, llvm::Type* result,
                              llvm::ArrayRef<llvm::Value*> arguments);
  /// The address of the type's place in the table.
  llvm::Constant* type_slot(const rt::Type* type);
  /// NUL-terminated, and padded so that Strings may borrow it.
  llvm::Constant* text(const std::string& text, bool is_padded = false);
  llvm::Constant* site(Span span);
  llvm::Constant* data(std::size_t index);
  /// Of each word of a register: one, or two for a Reference.
  llvm::SmallVector<llvm::Type*, 2> word_types(const rt::Type* leaf);
  llvm::DebugLoc location(Span span, llvm::Function* function);

  const ir::Module& program;
  const TypeTable& types;
  llvm::LLVMContext context;

 private:
  llvm::GlobalVariable* constant(llvm::Constant* value);
  llvm::DIFile* debug_file(Span span);

  llvm::Module module_;
  llvm::GlobalVariable* type_table_;
  std::optional<llvm::DIBuilder> debug_;
  std::unordered_map<std::size_t, llvm::Function*> functions_;
  std::unordered_map<std::size_t, llvm::Constant*> data_;
  std::unordered_map<std::string, llvm::Constant*> texts_;
  std::map<std::tuple<const SourceFile*, std::uint32_t, std::uint32_t>, llvm::Constant*> sites_;
};

}  // namespace pipec::codegen
