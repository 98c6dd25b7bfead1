#include "compiler/cli/installation.h"

#include <filesystem>

namespace pipec {

std::string pipec_path() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

std::string helper_path(const std::string& name) {
  return std::filesystem::path(pipec_path()).parent_path().parent_path() / "libexec" / name;
}

}  // namespace pipec
