#include "compiler/cli/launcher_mpirun.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "compiler/cli/installation.h"
#include "runtime/cluster/console.h"
#include "runtime/cluster/descriptors.h"
#include "runtime/cluster/launcher_protocol.h"

namespace pipec {
namespace {

/// The settings that ranks on other hosts need as much as those here.
std::vector<std::string> forwarded_variables() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    if (setting.starts_with("PIPEC_") || setting.starts_with("AWS_") || setting.starts_with("PG")) {
      names.emplace_back(setting.substr(0, setting.find('=')));
    }
  }
  return names;
}

std::vector<std::string> mpirun_command(const LaunchOptions& options) {
  std::vector<std::string> command{helper_path("mpirun"), "-n", std::to_string(options.ranks)};
  command.insert(command.end(), {"--with-ft", "ulfm", "--output", ":raw", "--allow-run-as-root"});
  // Ranks share out a host's cores themselves, and may outnumber them.
  command.insert(command.end(), {"--bind-to", "none", "--map-by", "node:OVERSUBSCRIBE"});
  if (!options.hostfile.empty()) command.insert(command.end(), {"--hostfile", options.hostfile});
  for (const std::string& name : forwarded_variables()) command.insert(command.end(), {"-x", name});
  command.insert(command.end(), options.command.begin(), options.command.end());
  return command;
}

}  // namespace

bool has_remote_ranks(const LaunchOptions& options) {
  constexpr const char* kAllocations[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "PE_HOSTFILE"};
  return !options.hostfile.empty() ||
         std::ranges::any_of(kAllocations, [](const char* name) { return std::getenv(name) != nullptr; });
}

Mpirun::Mpirun(const LaunchOptions& options, const std::string& invitation) {
  setenv(rt::kLauncherVariable, invitation.c_str(), /*replace=*/1);
  std::vector<std::string> command = mpirun_command(options);
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);

  int input[2];
  int messages[2];
  process_ = pipe2(input, O_CLOEXEC) == 0 && pipe2(messages, O_CLOEXEC) == 0 ? fork() : -1;
  if (process_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start mpirun");
  if (process_ > 0) {
    close(input[0]);
    close(messages[1]);
    input_ = input[1];
    messages_ = messages[0];
    fcntl(messages_, F_SETFL, O_NONBLOCK);
    return;
  }
  setpgid(0, 0);  // Ctrl-C is for the launcher, which lets the ranks clean up. mpirun would kill them.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  dup2(input[0], STDIN_FILENO);
  dup2(messages[1], STDOUT_FILENO);
  dup2(messages[1], STDERR_FILENO);
  execv(arguments[0], arguments.data());
  std::perror(arguments[0]);
  _exit(127);
}

Mpirun::~Mpirun() {
  constexpr int kPatienceMilliseconds = 2000;
  close(input_);
  if (!status()) kill(process_, SIGTERM);
  if (!wait(kPatienceMilliseconds)) {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }
  close(messages_);
}

// mpirun's event library sometimes warns, harmlessly, of a rank's socket as it closes. EVENT_NOEPOLL would
// stop that, but mpirun then fails to tell the survivors of some deaths.
void Mpirun::forward_messages() const {
  char bytes[1 << 16];
  for (ssize_t size = 0; (size = read(messages_, bytes, sizeof bytes)) > 0;) {
    for (std::string_view rest(bytes, size); !rest.empty();) {
      const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size()) + 1);
      if (!line.starts_with("[warn] Epoll ")) rt::write_to_console(STDERR_FILENO, line);
      rest.remove_prefix(line.size());
    }
  }
}

// A terminal is left alone: reading it would take what the user types for the shell.
void Mpirun::forward_input() {
  std::thread([input = std::exchange(input_, -1)] {
    char bytes[1 << 16];
    while (isatty(STDIN_FILENO) == 0) {
      const ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
      if (size <= 0 || !rt::write_fully(input, {bytes, static_cast<std::size_t>(size)})) break;
    }
    close(input);
  }).detach();
}

std::optional<int> Mpirun::status() {
  int state = 0;
  if (!status_ && waitpid(process_, &state, WNOHANG) == process_) {
    status_ = WIFEXITED(state) ? WEXITSTATUS(state) : 128 + WTERMSIG(state);
  }
  return status_;
}

bool Mpirun::wait(int milliseconds) {
  for (; milliseconds > 0 && !status(); --milliseconds) {
    forward_messages();
    usleep(1000);
  }
  forward_messages();
  return status().has_value();
}

}  // namespace pipec
