#include "runtime/schedule/exchange.h"

#include <algorithm>
#include <deque>

#include "runtime/cluster/cluster.h"
#include "runtime/cluster/kill_points.h"
#include "runtime/cluster/wire.h"
#include "runtime/memory/budget.h"
#include "runtime/schedule/interrupt.h"

namespace pipec::rt {
namespace {

/// A rank starts a round once it has this much to send. Each round costs an agreement.
std::size_t round_bytes() {
  return std::clamp<std::size_t>(memory_budget() / 64, 1 << 20, 6 << 20);
}

// One transfer is a heading with the shape of each Runs, then each one's messages, ended by an empty message.

std::string heading_of(const MapOutput& output) {
  WireWriter wire;
  wire.count(output.size());
  for (const RunsPtr& runs : output) wire.text(runs->type()->signature).number(runs->bucket_count());
  return wire.take();
}

/// Rebuilds what one other rank sends.
class Inbox {
 public:
  void expect(MapOutput* destination) { destinations_.push_back(destination); }

  void take(std::string_view message) {
    if (writers_.empty()) {
      WireReader heading(message);
      for (std::size_t left = heading.count(); left > 0; --left) {
        const Type* type = Type::parse(heading.text());
        writers_.emplace_back(type, heading.number<std::uint32_t>());
      }
    } else if (!message.empty()) {
      writers_.front().add_encoded(message);
    } else {
      finished_.push_back(writers_.front().finish());
      writers_.pop_front();
    }
    if (!writers_.empty()) return;
    *destinations_.front() = std::exchange(finished_, {});
    destinations_.pop_front();
  }

 private:
  std::deque<MapOutput*> destinations_;
  std::deque<RunsWriter> writers_;
  MapOutput finished_;
};

/// An error that a round has already thrown on every rank.
struct SharedFailure {
  JobError error;
};

class Exchange final : public MessageSink {
 public:
  Exchange() : outgoing_(cluster().size()), inboxes_(cluster().size()) {}

  void run(const std::vector<Transfer>& transfers) {
    const int me = cluster().rank();
    for (const Transfer& transfer : transfers) {
      if (transfer.to == me && transfer.from != me) inboxes_[transfer.from].expect(transfer.destination);
    }
    for (const Transfer& transfer : transfers) {
      if (transfer.from == me && transfer.to != me) send_rows(transfer);
    }
    while (!round(/*all_sent=*/true)) {
    }
    round(/*all_sent=*/true);  // A rank that could not store the last messages says so here.
  }

  void send(std::string message) override {
    outgoing_bytes_ += message.size();
    outgoing_[receiver_].push_back(std::move(message));
    if (outgoing_bytes_ >= round_bytes()) round(/*all_sent=*/false);
  }

 private:
  void send_rows(const Transfer& transfer) {
    receiver_ = transfer.to;
    send(heading_of(*transfer.source));
    for (const RunsPtr& runs : *transfer.source) {
      if (transfer.buckets == nullptr) {
        encode_runs(*runs, runs->all(), *this);
      } else {
        for (const BucketRange& range : *transfer.buckets) encode_runs(*runs, range, *this);
      }
      send("");
    }
  }

  /// Gives whether every rank has sent all that it had.
  bool round(bool all_sent) {
    pipe_check_interrupt();
    kill_point("exchange");
    for (const int rank : cluster().living()) outgoing_[rank].emplace_back(all_sent ? "" : "more");
    Mail incoming;
    try {
      incoming = cluster().exchange(std::exchange(outgoing_, Mail(cluster().size())));
    } catch (const JobError& error) {
      throw SharedFailure{error};
    }
    outgoing_bytes_ = 0;

    for (const int rank : cluster().living()) {
      all_sent = all_sent && incoming[rank].back().empty();
      incoming[rank].pop_back();
      for (const std::string& message : incoming[rank]) inboxes_[rank].take(message);
    }
    return all_sent;
  }

  Mail outgoing_;
  std::size_t outgoing_bytes_ = 0;
  int receiver_ = 0;
  std::vector<Inbox> inboxes_;
};

}  // namespace

void run_transfers(const std::vector<Transfer>& transfers) {
  bool crosses_ranks = false;
  for (const Transfer& transfer : transfers) {
    crosses_ranks = crosses_ranks || transfer.from != transfer.to;
    if (transfer.from == transfer.to && transfer.to == cluster().rank())
      *transfer.destination = *transfer.source;
  }
  if (!crosses_ranks) return;
  try {
    Exchange().run(transfers);
  } catch (const SharedFailure& failure) {
    throw failure.error;
  } catch (const JobError& error) {
    cluster().fail_everywhere(error);
  }
}

}  // namespace pipec::rt
