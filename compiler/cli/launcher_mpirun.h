#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "compiler/cli/launcher.h"

namespace pipec {

/// Whether mpirun may start ranks on other hosts: those of a hostfile, or of a batch system's allocation.
bool has_remote_ranks(const LaunchOptions& options);

/// A running mpirun, with fault tolerance on. Destroying it ends mpirun.
class Mpirun {
 public:
  Mpirun(const LaunchOptions& options, const std::string& invitation);
  Mpirun(const Mpirun&) = delete;
  ~Mpirun();

  /// Lets standard input through to the first rank. A start that fails before this has used none of it.
  void forward_input();

  /// Passes on what mpirun has said, or a rank has written past the launcher, to standard error.
  void forward_messages() const;

  /// Its status, if it has ended.
  std::optional<int> status();
  /// Gives it some time to end by itself.
  bool wait(int milliseconds);

 private:
  pid_t process_ = 0;
  int input_ = -1;
  int messages_ = -1;
  std::optional<int> status_;
};

}  // namespace pipec
