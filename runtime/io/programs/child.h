#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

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
  bool takes_input() const { return input_.is_open(); }
  bool gives_output() const { return output_.is_open() || errors_.is_open(); }
  void end_input() { input_.close(); }

  /// Waits for the program. Fails unless its status is 0, and otherwise passes on what it wrote to standard
  /// error.
  void finish();

 private:
  struct Descriptor {
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    ~Descriptor() { close(); }
    bool is_open() const { return number >= 0; }
    void close();

    int number = -1;
  };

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
