#include "runtime/schedule/delivery.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <tuple>

#include "runtime/cluster/cluster.h"
#include "runtime/cluster/kill_points.h"
#include "runtime/schedule/exchange.h"
#include "runtime/schedule/shuffle_state.h"

namespace pipec::rt {
namespace {

class Shipment {
 public:
  void add_block(Block& block, int rank) {
    Copy& copy = copies_.emplace_back(&block, rank);
    transfers_.push_back({block.holders.front(), rank, &block.local, &copy.rows});
  }

  /// Partitions must come in order, and those for one shuffle and rank together. If `at_risk_with` is a rank,
  /// only the Blocks that could be lost along with it are sent.
  void add_partition(ShuffleState& state, int partition, int rank, std::optional<int> at_risk_with = {}) {
    const auto continues = [&](const Share& share) {
      return share.state == &state && share.bundle->holder == rank && share.at_risk_with == at_risk_with &&
             std::ranges::equal(state.bundles_of(share.partitions.front()), state.bundles_of(partition));
    };
    if (shares_.empty() || !continues(shares_.back())) {
      shares_.push_back({&state, at_risk_with, std::make_shared<Bundle>(rank, !at_risk_with)});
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
      for (const int partition : share.partitions) share.state->add_bundle(partition, share.bundle);
    }
  }

 private:
  struct Copy {
    Block* block;
    int rank;
    MapOutput rows;
  };

  /// Partitions of a shuffle that go to one rank, and can all be had from the same places.
  struct Share {
    ShuffleState* state;
    std::optional<int> at_risk_with;
    std::shared_ptr<Bundle> bundle;
    std::vector<int> partitions;
    std::vector<BucketRange> buckets;
  };

  void add_transfers(Share& share) {
    const std::vector<Block>& blocks = share.state->blocks;
    Bundle& bundle = *share.bundle;
    bundle.local.resize(blocks.size());
    bundle.has_block.resize(blocks.size());
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      Transfer transfer{0, bundle.holder, &blocks[i].local, &bundle.local[i], &share.buckets};
      if (blocks[i].exists()) {
        transfer.from = blocks[i].holders.front();
        if (share.at_risk_with && !cluster().shares_fate(transfer.from, *share.at_risk_with)) continue;
      } else {
        const Bundle& source = *share.state->bundle_with_block(share.partitions.front(), i);
        transfer.from = source.holder;
        transfer.source = &source.local[i];
      }
      bundle.has_block[i] = true;
      transfers_.push_back(transfer);
    }
  }

  std::deque<Copy> copies_;
  std::vector<Share> shares_;
  std::vector<Transfer> transfers_;
};

/// A rank's copies are dealt to all its partners, which then share its work if it is lost.
void copy_blocks(Dataset& node) {
  kill_point("copy");
  Shipment shipment;
  std::vector<int> held(cluster().size());
  for (Block& block : node.blocks) {
    if (block.holders.size() != 1) continue;
    const int holder = block.holders.front();
    shipment.add_block(block, cluster().partner_of(holder, held[holder]++));
  }
  shipment.send();
}

void make_spares(ShuffleState& shuffle) {
  Shipment shipment;
  for (int partition = 0; partition < shuffle.shuffle.partitions; ++partition) {
    const Bundle* bundle = shuffle.whole_bundle(partition);
    if (bundle == nullptr || !shuffle.can_supply(partition)) return;
    shipment.add_partition(shuffle, partition, cluster().partner_of(bundle->holder), bundle->holder);
  }
  kill_point("copy");
  shipment.send();
  shuffle.has_spares = true;
}

}  // namespace

void deliver(std::vector<Delivery> deliveries) {
  if (deliveries.empty()) return;
  const auto key = [](const Delivery& delivery) {
    return std::tuple(delivery.dataset->id, delivery.rank, delivery.partition);
  };
  std::ranges::sort(deliveries, {}, key);
  deliveries.erase(std::ranges::unique(deliveries, {}, key).begin(), deliveries.end());

  Shipment shipment;
  for (const auto& [dataset, partition, rank, reader] : deliveries) {
    if (auto* shuffle = dynamic_cast<ShuffleState*>(dataset)) {
      shipment.add_partition(*shuffle, partition, rank);
    } else {
      shipment.add_block(dataset->blocks[partition], rank);
    }
  }
  shipment.send();
}

void replicate(Dataset& dataset) {
  if (auto* shuffle = dynamic_cast<ShuffleState*>(&dataset)) {
    make_spares(*shuffle);
  } else {
    copy_blocks(dataset);
  }
}

}  // namespace pipec::rt
