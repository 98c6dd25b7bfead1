#include "compiler/cli/launcher.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "compiler/cli/launcher_mpirun.h"
#include "compiler/cli/launcher_relay.h"
#include "runtime/cluster/console.h"
#include "runtime/cluster/host.h"
#include "runtime/report/progress_bars.h"
#include "runtime/schedule/interrupt.h"

namespace pipec {
namespace {

using namespace std::chrono_literals;

constexpr int kFailedStatus = 1;
constexpr int kAttempts = 5;
constexpr int kPollMilliseconds = 100;
constexpr int kExitMilliseconds = 3000;

std::atomic<int> interrupts = 0;
int wake_pipe[2];

/// Signals may land on any thread, so they wake the launcher through a pipe.
void catch_signals() {
  if (pipe2(wake_pipe, O_CLOEXEC | O_NONBLOCK) != 0) throw std::system_error(errno, std::generic_category());
  for (const int signal : {SIGINT, SIGTERM, SIGCHLD}) {
    std::signal(signal, [](int caught) {
      const int saved = errno;
      if (caught != SIGCHLD) ++interrupts;
      std::ignore = write(wake_pipe[1], "", 1);
      errno = saved;
    });
  }
  std::signal(SIGPIPE, SIG_IGN);
}

void complain(const std::string& text) {
  rt::write_to_console(STDERR_FILENO, text);
}

int fail(const std::string& message) {
  complain("error: " + message + "\n");
  return kFailedStatus;
}

void check(const LaunchOptions& options) {
  constexpr int kRanksPerCore = 4;
  constexpr int kRanksOnAnyHost = 128;
  if (!options.hostfile.empty() && access(options.hostfile.c_str(), R_OK) != 0) {
    throw std::invalid_argument(
        fmt::format("cannot read --hostfile {}: {}", options.hostfile, std::strerror(errno)));
  }
  const int most = std::max(kRanksOnAnyHost, kRanksPerCore * rt::Host::here().cores);
  if (options.ranks > most && !has_remote_ranks(options)) {
    throw std::invalid_argument(
        fmt::format("--ranks is at most {} on this machine; name more hosts with --hostfile", most));
  }
}

/// One run of mpirun.
class Attempt {
 public:
  Attempt(const LaunchOptions& options, int number)
      : options_(options),
        shows_progress_(!options.quiet && rt::ProgressBars::possible()),
        patience_((has_remote_ranks(options) ? 30s : 3s) * number),
        relay_(options.ranks, has_remote_ranks(options)),
        mpirun_(options, relay_.invitation(shows_progress_)) {}

  Attempt(const Attempt&) = delete;
  ~Attempt() { relay_.end_ranks(); }

  /// The job's status, or nothing if a rank was lost before it began.
  std::optional<int> run() {
    last_heard_ = Clock::now();
    while (!relay_.has_started()) {
      if (interrupts > 0) return rt::kInterruptedStatus;
      const std::optional<int> status = mpirun_.status();
      mpirun_.forward_messages();
      if (status && *status != 0 && relay_.ranks_met() == 0) return fail("mpirun could not start the ranks");
      if (status || relay_.has_lost_rank() || is_start_overdue()) return std::nullopt;
      serve();
    }
    mpirun_.forward_input();
    return follow_job();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::duration silence() const { return Clock::now() - last_heard_; }

  /// mpirun gets longer for the first rank than for the others. Once all are there, each times its own start.
  bool is_start_overdue() const {
    if (relay_.ranks_met() == options_.ranks) return false;
    return silence() > (relay_.ranks_met() == 0 ? 10 * patience_ : patience_);
  }

  void serve() {
    if (relay_.serve(wake_pipe[0], kPollMilliseconds)) last_heard_ = Clock::now();
    mpirun_.forward_messages();
    char drained[64];
    std::ignore = read(wake_pipe[0], drained, sizeof drained);
  }

  int follow_job() {
    std::optional<rt::ProgressBars> bars;
    if (shows_progress_) bars.emplace([this] { return relay_.progress(); });

    bool is_interrupted = false;
    while (!relay_.is_over()) {
      if (interrupts > 1) return rt::kInterruptedStatus;
      if (interrupts > 0 && !std::exchange(is_interrupted, true)) relay_.interrupt();
      if (relay_.has_silent_host()) return fail("a host has stopped answering");
      if (relay_.has_gap() && silence() > 10s)
        return fail("some output was lost with the rank that printed it");
      if (mpirun_.status() && silence() > 1s) return fail("mpirun ended before the job did");
      serve();
    }
    mpirun_.wait(relay_.status() ? kExitMilliseconds : kPollMilliseconds);
    return final_status();
  }

  int final_status() {
    if (relay_.output_error() == EPIPE) return 128 + SIGPIPE;
    if (relay_.output_error() != 0) {
      return fail(fmt::format("cannot write to standard output: {}", std::strerror(relay_.output_error())));
    }
    if (relay_.status()) return *relay_.status();
    if (interrupts > 0) return rt::kInterruptedStatus;
    complain(relay_.last_words());
    return fail("every rank was lost before the job finished");
  }

  const LaunchOptions& options_;
  const bool shows_progress_;
  /// How long the last ranks may take to appear after the others. One that died first never will.
  const Clock::duration patience_;
  Clock::time_point last_heard_;
  Relay relay_;  // Outlives mpirun, so that a late rank is not refused and has nothing to complain of.
  Mpirun mpirun_;
};

}  // namespace

int launch_ranks(const LaunchOptions& options, const std::function<void()>& compile) try {
  check(options);
  catch_signals();
  for (int number = 1; number <= kAttempts; ++number) {
    if (number > 1) complain("pipec: lost a rank during start-up; starting again\n");
    Attempt attempt(options, number);
    if (number == 1) compile();
    if (const std::optional<int> status = attempt.run()) return *status;
  }
  return fail(fmt::format("the ranks failed to start, {} times", kAttempts));
} catch (const std::system_error& error) {
  return fail(error.what());
}

}  // namespace pipec
