#pragma once

#include <string>

#include "compiler/lineage/ir.h"

namespace pipec::ir {

/// Registers and labels are numbered as they appear, so the text depends on nothing but the code shown.
std::string print(const Module& module);

}  // namespace pipec::ir
