#pragma once

#include <string>

#include "compiler/jit/compile.h"

namespace pipec {

/// Writes an executable of a job's code and the run-time library. The file appears whole or not at all.
void link_job(const ObjectCode& code, const std::string& output);

}  // namespace pipec
