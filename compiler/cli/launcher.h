// `pipec run --ranks N`: starts mpirun and stays outside it, so that it outlives any rank.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace pipec {

struct LaunchOptions {
  int ranks = 1;
  std::string hostfile;
  bool quiet = false;
  /// What each rank runs: this executable's absolute path, then `run` and the arguments but for the above.
  std::vector<std::string> command;
};

/// Runs the job and gives its exit status. `compile` runs while MPI starts, and should leave the job's code
/// in the compile cache for the ranks. They report any errors in it. Throws std::invalid_argument for bad
/// options.
int launch_ranks(const LaunchOptions& options, const std::function<void()>& compile);

}  // namespace pipec
