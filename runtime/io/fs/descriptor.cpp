#include "runtime/io/fs/descriptor.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "runtime/abi/error.h"
#include "runtime/cluster/descriptors.h"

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
  if (!write_fully(number_, bytes)) fail_with_errno("write", path);
}

void fail_with_errno(std::string_view verb, const std::string& path) {
  throw JobError(fmt::format("cannot {} {}: {}", verb, path, std::generic_category().message(errno)));
}

}  // namespace pipec::rt
