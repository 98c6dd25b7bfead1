#include "runtime/schedule/delivery.h"

#include <algorithm>
#include <deque>
#include <tuple>

#include "runtime/cluster/cluster.h"
#include "runtime/cluster/kill_points.h"
#include "runtime/schedule/exchange.h"

namespace pipec::rt {
namespace {

class Shipment {
 public:
  void add_block(Block& block, int rank) {
    Copy& copy = copies_.emplace_back(&block, rank);
    transfers_.push_back({block.holders.front(), rank, &block.local, &copy.rows});
  }

  /// Partitions must come in order, and those for one shuffle and rank together.
  void add_partition(ShuffleState& state, int partition, int rank) {
    if (shares_.empty() || shares_.back().state != &state || shares_.back().rank != rank) {
      shares_.push_back({&state, rank});
    }
    Share& share = shares_.back();
    share.partitions.push_back(partition);
    const BucketRange buckets = state.shuffle.buckets_of(partition);
    if (!share.buckets.empty() && share.buckets.back().end == buckets.first) {
      share.buckets.back().end = buckets.end;
    } else {
      share.buckets.push_back(buckets);
    }
  }

  void send() {
    for (Share& share : shares_) add_transfers(share);
    // Each rank starts with the one after it, so that no rank receives from all the others at once.
    std::ranges::stable_sort(transfers_, {}, [](const Transfer& transfer) {
      return (transfer.to - transfer.from + cluster().size()) % cluster().size();
    });
    run_transfers(transfers_);

    for (Copy& copy : copies_) {
      copy.block->holders.push_back(copy.rank);
      if (copy.rank == cluster().rank()) copy.block->local = std::move(copy.rows);
    }
    for (const Share& share : shares_) {
      for (const int partition : share.partitions) {
        ShuffleState::Arrival& arrival = share.state->arrivals[partition];
        arrival.holders.push_back(share.rank);
        if (share.rank == cluster().rank()) arrival.local = share.outputs;
      }
    }
  }

 private:
  struct Copy {
    Block* block;
    int rank;
    MapOutput rows;
  };

  /// The partitions of a shuffle that go to one rank.
  struct Share {
    ShuffleState* state;
    int rank;
    std::vector<int> partitions;
    std::vector<BucketRange> buckets;
    std::shared_ptr<std::vector<MapOutput>> outputs;
  };

  void add_transfers(Share& share) {
    const std::vector<Block>& blocks = share.state->blocks;
    share.outputs = std::make_shared<std::vector<MapOutput>>(blocks.size());
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const int sender = blocks[i].is_held_by(share.rank) ? share.rank : blocks[i].holders.front();
      transfers_.push_back({sender, share.rank, &blocks[i].local, &(*share.outputs)[i], &share.buckets});
    }
  }

  std::deque<Copy> copies_;
  std::vector<Share> shares_;
  std::vector<Transfer> transfers_;
};

}  // namespace

void deliver(std::vector<Delivery> deliveries) {
  const auto key = [](const Delivery& delivery) {
    return std::tuple(delivery.dataset->id, delivery.rank, delivery.partition);
  };
  std::ranges::sort(deliveries, {}, key);
  deliveries.erase(std::ranges::unique(deliveries, {}, key).begin(), deliveries.end());

  Shipment shipment;
  for (const auto& [dataset, partition, rank] : deliveries) {
    if (auto* shuffle = dynamic_cast<ShuffleState*>(dataset)) {
      shipment.add_partition(*shuffle, partition, rank);
    } else {
      shipment.add_block(dataset->blocks[partition], rank);
    }
  }
  shipment.send();
}

void replicate(Dataset& dataset) {
  kill_point("copy");
  Shipment shipment;
  for (Block& block : dataset.blocks) {
    if (block.holders.size() == 1) shipment.add_block(block, cluster().partner_of(block.holders.front()));
  }
  shipment.send();
}

}  // namespace pipec::rt
