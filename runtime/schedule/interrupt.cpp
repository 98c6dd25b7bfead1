#include "runtime/schedule/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "runtime/abi/error.h"

namespace pipec::rt {
namespace {

constexpr unsigned kSecondsToNotice = 1;
constexpr unsigned kSecondsToCleanUp = 20;

std::atomic<bool> requested = false;
std::atomic<bool> exits_if_unheeded = false;

/// Dying of the signal, unlike exiting, is a loss that other ranks hear of.
void die_interrupted(int /*signal*/) {
  std::signal(SIGINT, SIG_DFL);
  kill(getpid(), SIGINT);
}

void on_signal(int signal) {
  const bool repeated = requested.exchange(true);
  if (!exits_if_unheeded) return;
  if (repeated) die_interrupted(signal);
  struct sigaction action{};
  action.sa_handler = die_interrupted;
  sigaction(SIGALRM, &action, nullptr);
  alarm(kSecondsToNotice);
}

}  // namespace

InterruptScope::InterruptScope(Unheeded unheeded) {
  requested = false;
  exits_if_unheeded = unheeded == Unheeded::kExit;
  previous_interrupt_ = std::signal(SIGINT, on_signal);
  previous_terminate_ = exits_if_unheeded ? std::signal(SIGTERM, on_signal) : nullptr;
}

InterruptScope::~InterruptScope() {
  std::signal(SIGINT, previous_interrupt_);
  if (exits_if_unheeded) std::signal(SIGTERM, previous_terminate_);
}

bool interrupt_requested() {
  return requested.load(std::memory_order_relaxed);
}

void pipe_check_interrupt() {
  if (!interrupt_requested()) return;
  if (exits_if_unheeded) alarm(kSecondsToCleanUp);
  throw JobError("interrupted");
}

}  // namespace pipec::rt
