// All that the runtime asks of MPI.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace pipec::rt {

using Messages = std::vector<std::string>;
/// Messages for or from each rank, by its number.
using Mail = std::vector<Messages>;

/// Bytes that cross between this rank and one other from where they lie to where they will stay. The two
/// must have settled their sizes in an earlier round.
struct Freight {
  std::vector<std::span<const std::byte>> outgoing;
  std::vector<std::span<std::byte>> incoming;
};

class Transport {
 public:
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual bool survives_losses() const = 0;

  /// One all-to-all round among `living`, which replaces what `mail` has for each of them with what it sent.
  /// Either it succeeds on all that survive, or on all it fails and takes the same ranks out of `living`.
  /// `freight` is by rank, or empty. It moves only between two ranks that have both brought some.
  virtual bool exchange(Mail& mail, std::span<const Freight> freight, std::vector<int>& living) = 0;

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
