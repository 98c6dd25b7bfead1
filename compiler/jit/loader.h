#pragma once

#include <string>
#include <vector>

#include "runtime/abi/entry_points.h"

namespace pipec::jit {

/// Whether PIPEC_PERF asks for generated code to be described to `perf`, with its names and source lines.
bool is_profiling();

/// Links objects to each other and to the runtime, in this process. They stay for its life.
rt::JobEntry load_objects(const std::vector<std::string>& objects);

}  // namespace pipec::jit
