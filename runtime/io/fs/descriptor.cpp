#include "runtime/io/fs/descriptor.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "runtime/abi/error.h"

namespace pipec::rt {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Descriptor Descriptor::open(const std::string& path, int flags, std::string_view verb) {
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file) fail_with_errno(verb, path);
  return file;
}

void Descriptor::write_all(std::string_view bytes, const std::string& path) const {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(number_, bytes.data(), bytes.size()));
    if (written < 0) fail_with_errno("write", path);
    bytes.remove_prefix(written);
  }
}

void fail_with_errno(std::string_view verb, const std::string& path) {
  throw JobError(fmt::format("cannot {} {}: {}", verb, path, std::generic_category().message(errno)));
}

}  // namespace pipec::rt
