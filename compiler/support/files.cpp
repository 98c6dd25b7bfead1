#include "compiler/support/files.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace pipec {

std::expected<std::string, std::string> read_source_bytes(const std::string& path) {
  constexpr std::size_t kMaxSourceBytes = 16 << 20;
  const auto system_failure = [] { return std::unexpected(std::generic_category().message(errno)); };

  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return system_failure();
  std::string bytes;
  std::array<char, 1 << 14> buffer;
  while (std::feof(file.get()) == 0) {
    const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), file.get());
    if (std::ferror(file.get()) != 0) return system_failure();
    bytes.append(buffer.data(), size);
    if (bytes.size() > kMaxSourceBytes) return std::unexpected("a source file may hold at most 16 MiB");
  }
  return bytes;
}

}  // namespace pipec
