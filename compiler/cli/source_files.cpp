#include "compiler/cli/source_files.h"

#include <algorithm>
#include <filesystem>
#include <stdexcept>

namespace pipec {

namespace fs = std::filesystem;

std::vector<std::string> pipe_files_under(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths.empty() ? std::vector<std::string>{"."} : paths) {
    if (!fs::exists(path)) throw std::invalid_argument(path + " does not exist");
    if (!fs::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    const std::ptrdiff_t first = std::ssize(files);
    for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (entry->path().extension() == ".pipe" && entry->is_regular_file()) {
        files.push_back(entry->path().lexically_normal());
      }
    }
    std::sort(files.begin() + first, files.end());
  }
  return files;
}

}  // namespace pipec
