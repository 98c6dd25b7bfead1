#pragma once

#include <string>

#include "runtime/cluster/mpi/requests.h"
#include "runtime/cluster/transport.h"

namespace pipec::rt {

/// The messages between two ranks in one round. A bundle holds its own size, whether its sender has
/// freight, the messages' sizes and the short messages. Its head is sent first, so that a round of short
/// messages needs nothing more.
class Parcel {
 public:
  /// `freight` may be null.
  Parcel(int peer, const Freight* freight) : peer_(peer), freight_(freight) {}

  void send(Messages messages, Requests& requests);

  // Each of these needs what the one before has received.

  void receive_head(Requests& requests);
  void receive_bundle(Requests& requests);
  void receive_messages(Mail& mail, Requests& requests) const;

 private:
  void move_freight(Requests& requests) const;

  int peer_;
  const Freight* freight_;
  Messages sent_;
  std::string sent_bundle_;
  std::string bundle_;
};

}  // namespace pipec::rt
