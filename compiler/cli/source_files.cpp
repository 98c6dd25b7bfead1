#include "compiler/cli/source_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "compiler/support/files.h"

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

std::string read_source_file(const std::string& path) {
  std::expected<std::string, std::string> bytes = read_source_bytes(path);
  if (!bytes) throw std::invalid_argument(fmt::format("cannot read {}: {}", path, bytes.error()));
  return std::move(*bytes);
}

}  // namespace pipec
