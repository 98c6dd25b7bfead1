#include "tests/golden/runner/workspace.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace pipec::test {

namespace fs = std::filesystem;

Workspace::Workspace() {
  std::string pattern = fs::temp_directory_path() / "pipe-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  root_ = pattern;
  fs::create_directory(folder());
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

Outcome Workspace::run(const std::string& script) const {
  constexpr int kSeconds = 180;
  const std::string command =
      fmt::format("cd {0} && TMP={0} timeout --kill-after=5 {1} bash -c {2} </dev/null >../out 2>../err",
                  shell_word(folder()), kSeconds, shell_word(script));
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(root_ / "out"),
          read_file(root_ / "err")};
}

std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void write_file(const fs::path& path, const std::string& text) {
  std::ofstream(path, std::ios::binary) << text;
}

std::string replace_all(std::string text, const std::string& old_part, const std::string& new_part) {
  for (std::size_t at = 0; (at = text.find(old_part, at)) != std::string::npos; at += new_part.size()) {
    text.replace(at, old_part.size(), new_part);
  }
  return text;
}

std::string shell_word(const std::string& text) {
  return "'" + replace_all(text, "'", "'\\''") + "'";
}

}  // namespace pipec::test
