#include "runtime/cluster/mpi/lifetime.h"

#include <mpi.h>
// Needs mpi.h first.
#include <mpi-ext.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iterator>
#include <string_view>

namespace pipec::rt {
namespace {

constexpr unsigned kStartSeconds = 120;
constexpr int kStartFailedStatus = 75;

volatile std::sig_atomic_t status_on_signal = kStartFailedStatus;

void exit_on(int signal) {
  std::signal(signal, [](int) { _exit(status_on_signal); });
}

/// A rank that dies within MPI_Init hangs or crashes the others, and mpirun calls a crash of all a success.
void initialize() {
  constexpr int kGuardedSignals[] = {SIGALRM, SIGSEGV, SIGBUS, SIGABRT};
  struct sigaction previous[std::size(kGuardedSignals)];
  for (std::size_t i = 0; i < std::size(kGuardedSignals); ++i) {
    sigaction(kGuardedSignals[i], nullptr, &previous[i]);
    exit_on(kGuardedSignals[i]);
  }
  alarm(kStartSeconds);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  alarm(0);
  for (std::size_t i = 0; i < std::size(kGuardedSignals); ++i) {
    sigaction(kGuardedSignals[i], &previous[i], nullptr);
  }
}

/// Sets what the user and the site have left open.
void choose_components() {
  const auto prefer = [](const char* name, const char* value) { setenv(name, value, /*replace=*/0); };
  const char* world_size = std::getenv("OMPI_COMM_WORLD_SIZE");
  const char* local_size = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  const bool one_host = world_size != nullptr && local_size != nullptr &&
                        std::string_view(world_size) == std::string_view(local_size);
  const bool fault_tolerant = std::getenv("OMPI_MCA_mpi_ft_enable") != nullptr;

  // Probing for fast networks takes most of a second, and their layers do not report lost peers.
  if (one_host || fault_tolerant) prefer("OMPI_MCA_pml", "ob1");
  if (one_host || fault_tolerant) prefer("OMPI_MCA_btl", one_host ? "self,sm" : "self,sm,tcp");
  prefer("OMPI_MCA_coll", "^han,cuda,ucc,hcoll");
  prefer("OMPI_MCA_btl_tcp_port_min_v4", "0");  // Or a dead rank's port may soon be another job's.
  prefer("OMPI_MCA_mpi_event_tick_rate", "1");  // Notices a loss during connection set-up at once.
  prefer("OMPI_MCA_mpi_yield_when_idle", "0");  // See `await`.
}

}  // namespace

bool start_mpi() {
  choose_components();
  initialize();
  int* enabled = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPIX_FT, static_cast<void*>(&enabled), &found);
  if (found == 0 || (*enabled & 1) == 0) return false;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  // The others hear only of a rank that a signal ends. For one that calls `exit` they would wait forever.
  std::atexit([] { std::raise(SIGKILL); });
  return true;
}

void leave_mpi(int status, bool survives_losses) {
  if (!survives_losses) {
    MPI_Finalize();
    _exit(status);
  }
  // MPI_Finalize can hang after a loss. One more agreement keeps this rank here for any that still need
  // its part in the one before.
  constexpr unsigned kPatienceSeconds = 2;
  constexpr useconds_t kForwardingMicroseconds = 100'000;
  status_on_signal = status;
  exit_on(SIGALRM);
  alarm(kPatienceSeconds);
  int ignored = 1;
  MPIX_Comm_agree(MPI_COMM_WORLD, &ignored);
  if (status != 0) usleep(kForwardingMicroseconds);  // mpirun stops forwarding output once a rank fails.
  _exit(status);
}

}  // namespace pipec::rt
