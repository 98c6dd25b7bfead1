// All that the runtime asks of MPI.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pipec::rt {

using Messages = std::vector<std::string>;
/// Messages for or from each rank, by its number.
using Mail = std::vector<Messages>;

class Transport {
 public:
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual bool survives_losses() const = 0;

  /// One all-to-all round among `living`, which replaces what `mail` has for each of them with what it sent.
  /// Either it succeeds on all that survive, or on all it fails and takes the same ranks out of `living`.
  virtual bool exchange(Mail& mail, std::vector<int>& living) = 0;

  /// Sends the others a number outside the rounds. It may never arrive.
  virtual void send_hint(std::int64_t hint, const std::vector<int>& living) = 0;
  /// Those that have arrived since the last call. It does not wait.
  virtual std::vector<std::int64_t> receive_hints(const std::vector<int>& living) = 0;

  /// Ends the process, together with the other ranks.
  [[noreturn]] virtual void leave(int status) = 0;
};

/// The one function of the MPI module. It starts MPI.
extern "C" Transport* pipe_start_mpi();

}  // namespace pipec::rt
