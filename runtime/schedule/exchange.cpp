// Each round carries a manifest for each rank, and as freight the contents that the manifests of the round
// before described. So a receiver has a page ready for every part, and nothing large is copied on the way.
#include "runtime/schedule/exchange.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "runtime/cluster/cluster.h"
#include "runtime/cluster/kill_points.h"
#include "runtime/cluster/wire.h"
#include "runtime/memory/budget.h"
#include "runtime/memory/messages.h"
#include "runtime/schedule/interrupt.h"

namespace pipec::rt {
namespace {

/// Shorter contents follow their description in the manifest: a message of their own would cost more.
constexpr std::size_t kLeastFreight = 16 << 10;

/// A rank starts a round once it has this much to send. Each round costs an agreement.
std::size_t round_bytes() {
  return std::clamp<std::size_t>(memory_budget() / 64, 1 << 20, 16 << 20);
}

/// A manifest is a list of these, each followed by what its comment says.
enum class Entry : char {
  kTransfer,  // Nothing. The receiver knows which comes next.
  kRuns,      // The type and the number of buckets.
  kPart,      // A description, and perhaps the contents.
  kMore,      // Nothing. It ends a manifest that is not the sender's last.
};

/// What this rank sends to one other.
class Outbox {
 public:
  void add(Entry entry) { manifest_ += static_cast<char>(entry); }

  /// Gives the bytes that this adds to the round, as does the next.
  std::size_t add_runs(const Runs& runs) {
    add(Entry::kRuns);
    const std::string shape = WireWriter().text(runs.type()->signature).number(runs.bucket_count()).take();
    manifest_ += shape;
    return shape.size();
  }

  std::size_t add_part(Page& page, Slices slices) {
    add(Entry::kPart);
    const std::size_t start = manifest_.size();
    const OutgoingPart part(page, slices);
    part.append_description(manifest_);
    const std::size_t description_bytes = manifest_.size() - start;
    if (slices.bytes() < kLeastFreight) {
      part.append_contents(manifest_);
    } else {
      described_.emplace_back(page, slices);
    }
    return description_bytes + slices.bytes();
  }

  void start_round(Messages& mail, Freight& freight) {
    mail.push_back(std::exchange(manifest_, {}));
    for (OutgoingPart& part : due_) freight.outgoing.push_back(part.hold_contents());
  }

  void end_round() { due_ = std::exchange(described_, {}); }

 private:
  std::string manifest_;
  std::deque<OutgoingPart> described_;  // In the manifest.
  std::deque<OutgoingPart> due_;        // In the last one.
};

/// Rebuilds what one other rank sends.
class Inbox {
 public:
  void expect(MapOutput* destination) { destinations_.push_back(destination); }

  void start_round(Freight& freight) const {
    for (const Due& due : due_) {
      if (due.part.contents().size() >= kLeastFreight) freight.incoming.push_back(due.part.contents());
    }
  }

  /// Gives whether the sender has more to describe.
  bool end_round(std::string_view manifest) {
    for (Due& due : due_) due.runs->pages.push_back(std::move(due.part).into_page(due.runs->layout));
    due_.clear();
    while (!manifest.empty()) {
      const auto entry = static_cast<Entry>(manifest.front());
      manifest.remove_prefix(1);
      if (entry == Entry::kMore) return true;
      if (entry == Entry::kTransfer) destinations_[transfers_begun_++]->clear();
      if (entry == Entry::kRuns) take_runs(manifest);
      if (entry == Entry::kPart) take_part(manifest);
    }
    return false;
  }

  void finish() {
    for (ArrivingRuns& runs : runs_) {
      runs.destination->push_back(
          std::make_shared<Runs>(runs.layout.type(), runs.bucket_count, std::move(runs.pages)));
    }
  }

 private:
  struct ArrivingRuns {
    MapOutput* destination;
    RowLayout layout;
    std::uint32_t bucket_count;
    Runs::Pages pages;
  };

  /// A part that is whole after the next round.
  struct Due {
    ArrivingRuns* runs;
    IncomingPart part;
  };

  void take_runs(std::string_view& manifest) {
    WireReader shape(manifest);
    runs_.push_back({destinations_[transfers_begun_ - 1], RowLayout(Type::parse(shape.text())),
                     shape.number<std::uint32_t>()});
    manifest = shape.rest();
  }

  void take_part(std::string_view& manifest) {
    const IncomingPart& part = due_.emplace_back(&runs_.back(), IncomingPart(manifest)).part;
    if (part.contents().size() < kLeastFreight) part.take_contents(manifest);
  }

  std::vector<MapOutput*> destinations_;
  std::size_t transfers_begun_ = 0;
  std::deque<ArrivingRuns> runs_;
  std::vector<Due> due_;
};

/// An error that a round has already thrown on every rank.
struct SharedFailure {
  JobError error;
};

class Exchange {
 public:
  Exchange() : outboxes_(cluster().size()), inboxes_(cluster().size()) {}

  void run(const std::vector<Transfer>& transfers) {
    const int me = cluster().rank();
    for (const Transfer& transfer : transfers) {
      if (transfer.to == me && transfer.from != me) inboxes_[transfer.from].expect(transfer.destination);
    }
    for (const Transfer& transfer : transfers) {
      if (transfer.from == me && transfer.to != me) send(transfer);
    }
    while (round()) {
    }
    round();  // It brings the last freight. A rank that had no room for that says so here.
    for (Inbox& inbox : inboxes_) inbox.finish();
  }

 private:
  void send(const Transfer& transfer) {
    Outbox& outbox = outboxes_[transfer.to];
    outbox.add(Entry::kTransfer);
    for (const RunsPtr& runs : *transfer.source) {
      count(outbox.add_runs(*runs));
      if (transfer.buckets == nullptr) {
        send(*runs, runs->all(), outbox);
      } else {
        for (const BucketRange& range : *transfer.buckets) send(*runs, range, outbox);
      }
    }
  }

  void send(const Runs& runs, BucketRange buckets, Outbox& outbox) {
    for (const auto& page : runs.pages()) {
      const Slices slices = page->slices().within(buckets);
      if (!slices.empty()) count(outbox.add_part(*page, slices));
    }
  }

  void count(std::size_t bytes) {
    unsent_bytes_ += bytes;
    if (unsent_bytes_ < round_bytes()) return;
    for (const int rank : cluster().living()) outboxes_[rank].add(Entry::kMore);
    round();
  }

  /// Gives whether any rank has more to describe.
  bool round() {
    pipe_check_interrupt();
    kill_point("exchange");
    Mail mail(cluster().size());
    std::vector<Freight> freight(cluster().size());
    for (const int rank : cluster().living()) {
      outboxes_[rank].start_round(mail[rank], freight[rank]);
      inboxes_[rank].start_round(freight[rank]);
    }
    try {
      mail = cluster().exchange(std::move(mail), freight);
    } catch (const JobError& error) {
      throw SharedFailure{error};
    }
    unsent_bytes_ = 0;

    bool more = false;
    for (const int rank : cluster().living()) outboxes_[rank].end_round();
    for (const int rank : cluster().living()) more |= inboxes_[rank].end_round(mail[rank].front());
    return more;
  }

  std::vector<Outbox> outboxes_;
  std::vector<Inbox> inboxes_;
  std::size_t unsent_bytes_ = 0;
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
