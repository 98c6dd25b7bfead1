#include "runtime/memory/mapping_sweeper.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace pipec::rt {
namespace {

constexpr int kSweepSignal = SIGURG;  // It has no other use here, and is ignored by default.
constexpr timespec kPeriod = {.tv_sec = 0, .tv_nsec = 1'000'000};

void sweep(int /*signal*/, siginfo_t* signal, void* /*context*/) {
  if (signal->si_code != SI_TIMER) return;
  const auto& mapping = *static_cast<std::span<std::byte>*>(signal->si_value.sival_ptr);
  const int interrupted_errno = errno;
  madvise(mapping.data(), mapping.size(), MADV_DONTNEED);
  errno = interrupted_errno;
}

}  // namespace

MappingSweeper::MappingSweeper(std::span<std::byte> mapping) : mapping_(mapping) {
  madvise(mapping.data(), mapping.size(), MADV_NOHUGEPAGE);  // Or one touch could bring in 2 MiB.

  struct sigaction action{};
  action.sa_sigaction = sweep;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(kSweepSignal, &action, nullptr);

  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSweepSignal;
  event.sigev_value.sival_ptr = &mapping_;
  event._sigev_un._tid = gettid();
  if (timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a timer");
  }
  const itimerspec schedule = {.it_interval = kPeriod, .it_value = kPeriod};
  timer_settime(timer_, 0, &schedule, nullptr);
}

MappingSweeper::~MappingSweeper() {
  timer_delete(timer_);
}

}  // namespace pipec::rt
