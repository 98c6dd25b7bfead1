#include "runtime/io/fs/spool.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <map>
#include <vector>

#include "runtime/io/fs/descriptor.h"
#include "runtime/io/support.h"
#include "runtime/memory/spill_file.h"
#include "runtime/schedule/interrupt.h"

namespace pipec::rt {
namespace {

bool is_standard_input(const std::string& path) {
  return path == "/dev/stdin" || path == "/dev/fd/0";
}

void drain(const std::string& path, const Descriptor& copy) {
  constexpr int kInterruptCheckMillis = 100;
  // Standard input may be a socket, which cannot be opened again by name.
  const Descriptor stream = is_standard_input(path) ? Descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0))
                                                    : Descriptor::open(path, O_RDONLY | O_NONBLOCK, "read");
  if (!stream) fail_with_errno("read", path);
  std::vector<char> block(1 << 20);
  fcntl(stream.get(), F_SETPIPE_SZ, block.size());
  const std::string copy_name = fmt::format("a copy of {} to the spill folder", path);
  while (true) {
    pipe_check_interrupt();
    pollfd waiting = {.fd = stream.get(), .events = POLLIN};
    if (poll(&waiting, 1, kInterruptCheckMillis) <= 0) continue;
    const ssize_t got = read(stream.get(), block.data(), block.size());
    if (got == 0) return;
    if (got < 0 && errno != EINTR && errno != EAGAIN) fail_with_errno("read", path);
    if (got > 0) copy.write_all({block.data(), static_cast<std::size_t>(got)}, copy_name);
  }
}

}  // namespace

bool needs_spool(const FileInfo& file) {
  return file.kind == FileInfo::Kind::kStream || file.path.starts_with("/dev/fd/") ||
         is_standard_input(file.path) || file.path.starts_with("/proc/") || file.path.starts_with("/sys/");
}

FileInfo spool(const FileInfo& stream) {
  static std::map<std::string, Descriptor> copies;
  Descriptor& copy = copies[is_standard_input(stream.path) ? "/dev/stdin" : stream.path];
  if (!copy) {
    Descriptor made(open_nameless_file());
    drain(stream.path, made);
    copy = std::move(made);
  }
  return local_file_system().stat(fmt::format("/proc/{}/fd/{}", getpid(), copy.get()));
}

void fail_lost_pipe(const std::string& path) {
  fail_with_hint(path + " is a pipe, and the rank that reads it is lost or on another machine",
                 "write the data to a file that all ranks can read");
}

std::unique_ptr<InputFile> open_spool(const FileInfo& copy, const std::string& stream_path) {
  const FileInfo found = local_file_system().stat(copy.path);
  if (!found.exists() || found.modified != copy.modified) fail_lost_pipe(stream_path);
  return local_file_system().open(copy);
}

}  // namespace pipec::rt
