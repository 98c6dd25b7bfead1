// What files declare, as the checker keeps it.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/check/regions.h"
#include "compiler/syntax/ast.h"

namespace pipec::check {

struct Module;

/// Declarations are worked out when they are first needed, so a job pays only for the part of the library it
/// uses.
enum class Progress : std::uint8_t { kNotStarted, kStarted, kDone };

/// Anything that is called with arguments.
struct Callable {
  enum class Kind : std::uint8_t {
    kFunction,
    kConstructor,  // Of a record, or `Some`, `Map` or `Set`.
    kCopy,
    kValue,  // A function value.
  };
  struct Parameter {
    std::string_view name;
    const Type* type;
    const ast::Node* default_value = nullptr;
    Binding* variable = nullptr;
    bool default_in_use = false;  // While its default is being checked.
  };

  Kind kind;
  std::string_view name;
  const ast::Node* declaration = nullptr;  // Null for what is built in.
  const Module* module = nullptr;
  bool is_private = false;

  Progress signature = Progress::kNotStarted;
  std::vector<Generic*> generics;
  std::vector<Parameter> parameters;
  const Type* result = nullptr;  // If it is not declared, null until the body has been checked.

  Progress body = Progress::kNotStarted;
  typed::Function* function = nullptr;
  Region* region = nullptr;
  Binding* value = nullptr;  // For a kValue that has a name.
  const Type* value_type = nullptr;
};

struct Global {
  Binding* binding;
  std::uint32_t visible_from;              // An offset in its file.
  const ast::Node* declaration = nullptr;  // Of a library constant.
};

/// A file, an entry of the shell, or the whole library.
struct Module {
  const ast::Node* tree = nullptr;
  bool is_library = false;
  const Module* previous = nullptr;    // The shell's entry before this one.
  std::vector<const Module*> imports;  // Direct or not.

  std::unordered_map<std::string_view, std::vector<Callable*>> callables;
  std::unordered_map<std::string_view, Callable*> records;  // By their constructors.
  std::unordered_map<std::string_view, std::vector<Global>> globals;
  std::vector<Callable*> declared;  // Its functions and records, in order.
};

}  // namespace pipec::check
