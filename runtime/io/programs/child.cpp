#include "runtime/io/programs/child.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "runtime/abi/error.h"
#include "runtime/io/support.h"
#include "runtime/schedule/interrupt.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

constexpr int kPipeBytes = 256 << 10;
constexpr std::size_t kComplaintBytes = 32 << 10;
constexpr int kInterruptCheckMillis = 100;

}  // namespace

void Child::open_pipe(Descriptor& read_end, Descriptor& write_end) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    throw JobError(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
  read_end = Descriptor(ends[0]);
  write_end = Descriptor(ends[1]);
}

Child::Child(const std::vector<std::string>& command) : name_(command.front()) {
  Descriptor theirs[3];
  open_pipe(theirs[STDIN_FILENO], input_);
  open_pipe(output_, theirs[STDOUT_FILENO]);
  open_pipe(errors_, theirs[STDERR_FILENO]);
  fcntl(input_.get(), F_SETFL, O_NONBLOCK);
  fcntl(input_.get(), F_SETPIPE_SZ, kPipeBytes);
  fcntl(output_.get(), F_SETPIPE_SZ, kPipeBytes);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream)
    posix_spawn_file_actions_adddup2(&actions, theirs[stream].get(), stream);

  // A job ignores SIGPIPE, and its threads block signals, but the program must not.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  const int error = posix_spawnp(&process_, name_.c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return;
  fail_with_hint(fmt::format("cannot run `{}`: {}", name_, std::strerror(error)),
                 name_.contains(' ') ? "give the program and each argument as a String of its own" : "");
}

Child::~Child() {
  if (process_ == 0) return;
  kill(process_, SIGKILL);
  wait();
}

void Child::read_some(Descriptor& from, std::string& into) {
  const std::size_t before = into.size();
  into.resize_and_overwrite(before + kPipeBytes, [&](char* bytes, std::size_t) {
    const ssize_t count = read(from.get(), bytes + before, kPipeBytes);
    if (count == 0 || (count < 0 && errno != EINTR)) from = Descriptor();
    return before + (count > 0 ? count : 0);
  });
}

void Child::exchange(std::string_view& input, std::string& output) {
  pollfd streams[] = {{input.empty() ? -1 : input_.get(), POLLOUT, 0},
                      {output_.get(), POLLIN, 0},
                      {errors_.get(), POLLIN, 0}};
  while (poll(streams, std::size(streams), kInterruptCheckMillis) <= 0) pipe_check_interrupt();
  if (streams[0].revents != 0) {
    const ssize_t count = write(input_.get(), input.data(), input.size());
    if (count >= 0) input.remove_prefix(count);
    if (count < 0 && errno != EAGAIN && errno != EINTR)
      end_input();  // Like `head`, it has read all that it wants.
  }
  if (streams[1].revents != 0) read_some(output_, output);
  if (streams[2].revents != 0) read_some(errors_, complaints_);
  if (complaints_.size() > kComplaintBytes)
    complaints_.replace(0, complaints_.size() - kComplaintBytes, "...");
}

int Child::wait() {
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  return status;
}

void Child::finish() {
  const int status = wait();
  if (status == 0) {
    std::ignore = write(STDERR_FILENO, complaints_.data(), complaints_.size());
    return;
  }
  pipe_check_interrupt();  // Ctrl-C reaches the program too.
  JobError error(WIFEXITED(status) ? fmt::format("`{}` failed with status {}", name_, WEXITSTATUS(status))
                                   : fmt::format("`{}` was ended by signal {} ({})", name_, WTERMSIG(status),
                                                 strsignal(WTERMSIG(status))));
  if (const std::string_view said = trim_spaces(complaints_); !said.empty())
    error.notes.push_back(fmt::format("note: it wrote to standard error:\n{}", said));
  throw error;
}

}  // namespace pipec::rt
