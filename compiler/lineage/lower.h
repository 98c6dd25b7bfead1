// Turns the typed tree into the IR: generic code is made concrete, lambdas and library functions are inlined,
// and each of the program's own functions is specialised to its type arguments and the functions passed to
// it.
#pragma once

#include <unordered_map>
#include <vector>

#include "compiler/check/typed_tree.h"
#include "compiler/lineage/ir.h"
#include "compiler/lineage/value.h"
#include "runtime/abi/value.h"

namespace pipec::ir {

/// The top-level bindings of a shell, which last from one entry to the next.
struct LastingBindings {
  struct Binding {
    Value shape;           // Its registers mean nothing outside the entry that made it.
    const rt::Type* type;  // A tuple of those registers.
    std::vector<rt::Word> storage;
  };
  std::unordered_map<const typed::Variable*, Binding> bindings;
};

Module lower(const typed::Program& program, LastingBindings* lasting = nullptr);

}  // namespace pipec::ir
