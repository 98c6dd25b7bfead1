// Rounds of point-to-point messages, each committed by an agreement. It stays on MPI_COMM_WORLD and never
// revokes or shrinks it: a second loss during MPIX_Comm_shrink can crash every survivor.
#include <mpi.h>
// Needs mpi.h first.
#include <mpi-ext.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <forward_list>
#include <numeric>
#include <utility>

#include "runtime/cluster/transport.h"
#include "runtime/cluster/wire.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kHeadBytes = 2048;         // Within every eager limit.
constexpr std::size_t kBundledBytes = 32 << 10;  // A longer message travels by itself, with no copy.
constexpr std::size_t kPieceBytes = 1 << 30;     // MPI counts in 32 bits.
constexpr int kHintTag = 32767;         // The last that MPI promises. Rounds take the others in turn.
constexpr int kRanksPerAgreement = 30;  // The bits of an int that are safe to use.
constexpr unsigned kStartSeconds = 120;
constexpr int kStartFailedStatus = 75;

void resize_uninitialized(std::string& bytes, std::size_t size) {
  bytes.resize_and_overwrite(size, [size](char*, std::size_t) { return size; });
}

/// Gives whether the request succeeded. MPI_Wait would spin, and take a core from the ranks that it waits
/// for. This yields its core, and sleeps once the wait is so long that waking late adds little.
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

/// The sends and receives of one round. Every one is waited for, even after another has failed.
class Requests {
 public:
  explicit Requests(int tag) : tag_(tag) {}

  void send(int peer, std::string_view bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += kPieceBytes) {
      MPI_Request request = MPI_REQUEST_NULL;
      const int result =
          MPI_Isend(&bytes[at], piece(bytes.size() - at), MPI_BYTE, peer, tag_, MPI_COMM_WORLD, &request);
      track(sends_, peer, request, result);
    }
  }

  void receive(int peer, char* bytes, std::size_t size) {
    for (std::size_t at = 0; at < size; at += kPieceBytes) {
      MPI_Request request = MPI_REQUEST_NULL;
      const int result =
          MPI_Irecv(bytes + at, piece(size - at), MPI_BYTE, peer, tag_, MPI_COMM_WORLD, &request);
      track(receives_, peer, request, result);
    }
  }

  void wait_until_received() { wait(receives_); }
  void wait_until_sent() { wait(sends_); }

  bool failed(int peer) const { return std::ranges::count(failed_peers_, peer) > 0; }
  bool all_succeeded() const { return failed_peers_.empty(); }

 private:
  struct Pending {
    int peer;
    MPI_Request request;
  };

  static int piece(std::size_t left) { return static_cast<int>(std::min(left, kPieceBytes)); }

  void track(std::vector<Pending>& list, int peer, MPI_Request request, int result) {
    if (result == MPI_SUCCESS) {
      list.push_back({peer, request});
    } else {
      failed_peers_.push_back(peer);
    }
  }

  void wait(std::vector<Pending>& list) {
    for (Pending& pending : list) {
      if (!await(pending.request)) failed_peers_.push_back(pending.peer);
    }
    list.clear();
  }

  int tag_;
  std::vector<Pending> sends_;
  std::vector<Pending> receives_;
  std::vector<int> failed_peers_;
};

/// The messages between two ranks in one round. A bundle holds its own size, whether its sender has
/// freight, the messages' sizes and the short messages. Its head is sent first, so that a round of short
/// messages needs nothing more.
class Parcel {
 public:
  /// `freight` may be null.
  Parcel(int peer, const Freight* freight) : peer_(peer), freight_(freight) {}

  void send(Messages messages, Requests& requests) {
    sent_ = std::move(messages);
    WireWriter contents;
    contents.number(freight_ != nullptr ? 1 : 0).count(sent_.size());
    for (const std::string& message : sent_) {
      contents.count(message.size());
      if (message.size() <= kBundledBytes) contents.text(message);
    }
    sent_bundle_ = WireWriter().text(contents.take()).take();

    const std::string_view bundle = sent_bundle_;
    requests.send(peer_, bundle.substr(0, kHeadBytes));
    if (bundle.size() > kHeadBytes) requests.send(peer_, bundle.substr(kHeadBytes));
    for (const std::string& message : sent_) {
      if (message.size() > kBundledBytes) requests.send(peer_, message);
    }
  }

  void receive_head(Requests& requests) {
    resize_uninitialized(bundle_, kHeadBytes);
    requests.receive(peer_, bundle_.data(), kHeadBytes);
  }

  void receive_bundle(Requests& requests) {
    if (requests.failed(peer_)) return;
    const std::size_t size = sizeof(std::int64_t) + WireReader(bundle_).count();
    resize_uninitialized(bundle_, size);
    if (size > kHeadBytes) requests.receive(peer_, &bundle_[kHeadBytes], size - kHeadBytes);
  }

  void receive_messages(Mail& mail, Requests& requests) const {
    if (requests.failed(peer_)) return;
    WireReader contents(WireReader(bundle_).text());
    const bool peer_has_freight = contents.number<bool>();
    mail[peer_].resize(contents.count());
    for (std::string& message : mail[peer_]) {
      const std::size_t size = contents.count();
      if (size <= kBundledBytes) {
        message = contents.text();
      } else {
        resize_uninitialized(message, size);
        requests.receive(peer_, message.data(), size);
      }
    }
    if (freight_ != nullptr && peer_has_freight) move_freight(requests);
  }

 private:
  void move_freight(Requests& requests) const {
    for (const std::span<const std::byte> bytes : freight_->outgoing) {
      requests.send(peer_, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    }
    for (const std::span<std::byte> room : freight_->incoming) {
      requests.receive(peer_, reinterpret_cast<char*>(room.data()), room.size());
    }
  }

  int peer_;
  const Freight* freight_;
  Messages sent_;
  std::string sent_bundle_;
  std::string bundle_;
};

/// Acknowledges the failures that this rank has heard of, and lists them.
std::vector<int> acknowledge_failures() {
  int size = 0;
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPIX_Comm_ack_failed(MPI_COMM_WORLD, size, &count);
  if (count == 0) return {};

  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group failed = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPIX_Comm_get_failed(MPI_COMM_WORLD, &failed);
  std::vector<int> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  std::vector<int> ranks(count);
  MPI_Group_translate_ranks(failed, count, positions.data(), world, ranks.data());
  MPI_Group_free(&failed);
  MPI_Group_free(&world);
  return ranks;
}

/// The bitwise AND of every survivor's `vote`, which is given the ranks that this one knows to have failed.
template <typename Vote>
int agree(Vote vote) {
  while (true) {
    int flags = vote(acknowledge_failures());
    MPI_Request request = MPI_REQUEST_NULL;
    if (MPIX_Comm_iagree(MPI_COMM_WORLD, &flags, &request) == MPI_SUCCESS && await(request)) return flags;
  }
}

std::vector<int> agree_on_survivors(const std::vector<int>& living) {
  std::vector<int> survivors;
  for (std::size_t first = 0; first < living.size(); first += kRanksPerAgreement) {
    const std::size_t count = std::min<std::size_t>(kRanksPerAgreement, living.size() - first);
    const int alive = agree([&](const std::vector<int>& failed) {
      int mask = 0;
      for (std::size_t i = 0; i < count; ++i) {
        if (std::ranges::count(failed, living[first + i]) == 0) mask |= 1 << i;
      }
      return mask;
    });
    for (std::size_t i = 0; i < count; ++i) {
      if ((alive >> i & 1) != 0) survivors.push_back(living[first + i]);
    }
  }
  return survivors;
}

volatile std::sig_atomic_t status_on_signal = kStartFailedStatus;

void exit_on(int signal) {
  std::signal(signal, [](int) { _exit(status_on_signal); });
}

/// A rank that dies within MPI_Init hangs or crashes the others, and mpirun calls a crash of all a success.
void start_mpi() {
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

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    choose_components();
    start_mpi();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    int* enabled = nullptr;
    int found = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPIX_FT, static_cast<void*>(&enabled), &found);
    survives_losses_ = found != 0 && (*enabled & 1) != 0;
    if (!survives_losses_) return;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    // The others hear only of a rank that a signal ends. For one that calls `exit` they would wait forever.
    std::atexit([] { std::raise(SIGKILL); });
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  bool survives_losses() const override { return survives_losses_; }

  bool exchange(Mail& mail, std::span<const Freight> freight, std::vector<int>& living) override {
    tag_ = (tag_ + 1) % kHintTag;
    Requests requests(tag_);
    std::vector<Parcel> parcels;
    parcels.reserve(living.size());
    for (const int peer : living) {
      if (peer == rank_) continue;
      parcels.emplace_back(peer, freight.empty() ? nullptr : &freight[peer]).receive_head(requests);
      parcels.back().send(std::exchange(mail[peer], {}), requests);
    }
    requests.wait_until_received();
    for (Parcel& parcel : parcels) parcel.receive_bundle(requests);
    requests.wait_until_received();
    for (const Parcel& parcel : parcels) parcel.receive_messages(mail, requests);
    requests.wait_until_received();
    requests.wait_until_sent();
    return !survives_losses_ || commit(requests.all_succeeded(), living);
  }

  void send_hint(std::int64_t hint, const std::vector<int>& living) override {
    const std::int64_t& lasting = sent_hints_.emplace_front(hint);
    for (const int peer : living) {
      MPI_Request request = MPI_REQUEST_NULL;
      if (peer != rank_ &&
          MPI_Isend(&lasting, 1, MPI_INT64_T, peer, kHintTag, MPI_COMM_WORLD, &request) == MPI_SUCCESS) {
        MPI_Request_free(&request);
      }
    }
  }

  std::vector<std::int64_t> receive_hints(const std::vector<int>& living) override {
    std::vector<std::int64_t> hints;
    for (const int peer : living) {
      int found = 0;
      std::int64_t hint = 0;
      if (MPI_Iprobe(peer, kHintTag, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE) == MPI_SUCCESS &&
          found != 0 &&
          MPI_Recv(&hint, 1, MPI_INT64_T, peer, kHintTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE) == MPI_SUCCESS) {
        hints.push_back(hint);
      }
    }
    return hints;
  }

  [[noreturn]] void leave(int status) override {
    if (!survives_losses_) {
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

 private:
  bool commit(bool succeeded, std::vector<int>& living) const {
    const auto vote = [&](const std::vector<int>& failed) {
      const auto is_news = [&](int rank) { return std::ranges::binary_search(living, rank); };
      return succeeded && std::ranges::none_of(failed, is_news) ? 1 : 0;
    };
    if (agree(vote) != 0) return true;
    living = agree_on_survivors(living);
    if (!std::ranges::binary_search(living, rank_)) std::raise(SIGKILL);  // The others go on without it.
    return false;
  }

  int rank_ = 0;
  int size_ = 1;
  bool survives_losses_ = false;
  int tag_ = 0;
  std::forward_list<std::int64_t> sent_hints_;
};

}  // namespace

Transport* pipe_start_mpi() {
  return new MpiTransport();
}

}  // namespace pipec::rt
