// Rounds of point-to-point messages, each committed by an agreement.
#include <algorithm>
#include <csignal>
#include <forward_list>
#include <utility>

#include "runtime/cluster/mpi/agreement.h"
#include "runtime/cluster/mpi/lifetime.h"
#include "runtime/cluster/mpi/parcel.h"
#include "runtime/cluster/transport.h"

namespace pipec::rt {
namespace {

constexpr int kHintTag = 32767;  // The last that MPI promises. Rounds take the others in turn.

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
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

  [[noreturn]] void leave(int status) override { leave_mpi(status, survives_losses_); }

 private:
  bool commit(bool succeeded, std::vector<int>& living) const {
    if (agree_on_success(succeeded, living)) return true;
    living = agree_on_survivors(living);
    if (!std::ranges::binary_search(living, rank_)) std::raise(SIGKILL);  // The others go on without it.
    return false;
  }

  const bool survives_losses_ = start_mpi();
  int rank_ = 0;
  int size_ = 1;
  int tag_ = 0;
  std::forward_list<std::int64_t> sent_hints_;
};

}  // namespace

Transport* pipe_start_mpi() {
  return new MpiTransport();
}

}  // namespace pipec::rt
