#pragma once

#include "runtime/abi/entry_points.h"

namespace pipec::rt {

/// Runs the job of a built executable, with its settings from the environment. `cpu` is the name of the CPU
/// that it was built for and then that CPU's features, parted by spaces.
int run_built_job(JobEntry entry, const char* cpu, int argc, char** argv);

}  // namespace pipec::rt
