#include "runtime/cluster/mpi/requests.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>

namespace pipec::rt {
namespace {

constexpr std::size_t kPieceBytes = 1 << 30;  // MPI counts in 32 bits.

int piece(std::size_t left) {
  return static_cast<int>(std::min(left, kPieceBytes));
}

}  // namespace

bool await(MPI_Request& request) {
  constexpr double kYieldSeconds = 500e-6;
  constexpr double kLongestNapSeconds = 1e-3;
  const double start = MPI_Wtime();
  while (true) {
    int done = 0;
    if (MPI_Test(&request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS) return false;
    if (done != 0) return true;
    const double waited = MPI_Wtime() - start;
    if (waited < kYieldSeconds) {
      sched_yield();
    } else {
      usleep(static_cast<useconds_t>(1e6 * std::min(waited / 32, kLongestNapSeconds)));
    }
  }
}

void Requests::send(int peer, std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += kPieceBytes) {
    MPI_Request request = MPI_REQUEST_NULL;
    const int result =
        MPI_Isend(&bytes[at], piece(bytes.size() - at), MPI_BYTE, peer, tag_, MPI_COMM_WORLD, &request);
    track(sends_, peer, request, result);
  }
}

void Requests::receive(int peer, char* bytes, std::size_t size) {
  for (std::size_t at = 0; at < size; at += kPieceBytes) {
    MPI_Request request = MPI_REQUEST_NULL;
    const int result =
        MPI_Irecv(bytes + at, piece(size - at), MPI_BYTE, peer, tag_, MPI_COMM_WORLD, &request);
    track(receives_, peer, request, result);
  }
}

bool Requests::failed(int peer) const {
  return std::ranges::contains(failed_peers_, peer);
}

void Requests::track(std::vector<Pending>& list, int peer, MPI_Request request, int result) {
  if (result == MPI_SUCCESS) {
    list.push_back({peer, request});
  } else {
    failed_peers_.push_back(peer);
  }
}

void Requests::wait(std::vector<Pending>& list) {
  for (Pending& pending : list) {
    if (!await(pending.request)) failed_peers_.push_back(pending.peer);
  }
  list.clear();
}

}  // namespace pipec::rt
