#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "runtime/io/fs/descriptor.h"

namespace pipec::rt {

/// An outside program with all three of its streams on pipes, which one thread serves without ever
/// deadlocking. Destroying it ends the program.
class Child {
 public:
  /// Looks the program up in PATH. No shell is involved.
  explicit Child(const std::vector<std::string>& command);
  Child(const Child&) = delete;
  ~Child();

  /// Waits until something can move, then drops from `input` what the program took and appends to `output`
  /// what it wrote.
  void exchange(std::string_view& input, std::string& output);
  bool takes_input() const { return static_cast<bool>(input_); }
  bool gives_output() const { return output_ || errors_; }
  void end_input() { input_ = Descriptor(); }

  /// Waits for the program. Fails unless its status is 0, and otherwise passes on what it wrote to standard
  /// error.
  void finish();

 private:
  static void open_pipe(Descriptor& read_end, Descriptor& write_end);
  static void read_some(Descriptor& from, std::string& into);
  int wait();

  std::string name_;
  pid_t process_ = 0;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  std::string complaints_;  // The end of its standard error.
};

}  // namespace pipec::rt
