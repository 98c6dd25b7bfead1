#pragma once

#include <filesystem>
#include <string>

namespace pipec::test {

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

/// A new empty folder to run commands in, removed afterwards.
class Workspace {
 public:
  Workspace();
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  std::filesystem::path folder() const { return root_ / "work"; }

  /// Runs a bash script in the folder, which is also $TMP. Past its time, the status is 124.
  Outcome run(const std::string& script) const;

 private:
  std::filesystem::path root_;
};

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, const std::string& text);
std::string replace_all(std::string text, const std::string& old_part, const std::string& new_part);
/// As one word for the shell.
std::string shell_word(const std::string& text);

}  // namespace pipec::test
