#pragma once

#include <mpi.h>

#include <cstddef>
#include <string_view>
#include <vector>

namespace pipec::rt {

/// Gives whether the request succeeded. MPI_Wait would spin, and take a core from the ranks that it waits
/// for. This yields its core, and sleeps once the wait is so long that waking late adds little.
bool await(MPI_Request& request);

/// The sends and receives of one round. Every one is waited for, even after another has failed.
class Requests {
 public:
  explicit Requests(int tag) : tag_(tag) {}

  void send(int peer, std::string_view bytes);
  void receive(int peer, char* bytes, std::size_t size);

  void wait_until_received() { wait(receives_); }
  void wait_until_sent() { wait(sends_); }

  bool failed(int peer) const;
  bool all_succeeded() const { return failed_peers_.empty(); }

 private:
  struct Pending {
    int peer;
    MPI_Request request;
  };

  void track(std::vector<Pending>& list, int peer, MPI_Request request, int result);
  void wait(std::vector<Pending>& list);

  int tag_;
  std::vector<Pending> sends_;
  std::vector<Pending> receives_;
  std::vector<int> failed_peers_;
};

}  // namespace pipec::rt
