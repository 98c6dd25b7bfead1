#include "runtime/schedule/shuffle_state.h"

#include <algorithm>
#include <utility>

#include "runtime/cluster/cluster.h"

namespace pipec::rt {

ShuffleState::ShuffleState(const Shuffle& shuffle) : shuffle(shuffle), sources_{shuffle.input->state.get()} {}

ShuffleState& ShuffleState::of(const Shuffle& shuffle) {
  if (!shuffle.state) shuffle.state = std::make_shared<ShuffleState>(shuffle);
  return *shuffle.state;
}

void ShuffleState::add_block(Block block) {
  inputs_written_ += block.inputs.size();
  bytes_written_ += block.bytes;
  const auto first_input = [](const Block& other) { return other.inputs.front(); };
  const auto place = std::ranges::upper_bound(blocks, first_input(block), {}, first_input);
  blocks.insert(place, std::move(block));
}

bool ShuffleState::has_all_inputs() const {
  const NodeState& input = *shuffle.input->state;
  return (input.planned || input.is_planning) && std::cmp_equal(inputs_written_, shuffle.input->partitions);
}

bool ShuffleState::can_supply(int partition) const {
  return has_all_inputs() && std::ranges::all_of(lost_blocks_, [&](std::size_t block) {
           return bundle_with_block(partition, block) != nullptr;
         });
}

bool ShuffleState::is_complete() const {
  if (lost_blocks_.empty()) return has_all_inputs();
  for (int partition = 0; partition < shuffle.partitions; ++partition) {
    if (!can_supply(partition)) return false;
  }
  return true;
}

void ShuffleState::drop_derived() {
  for (auto& bundles : bundles_) {
    std::erase_if(bundles, [](const auto& bundle) { return bundle->is_whole; });
  }
}

void ShuffleState::drop() {
  Dataset::drop();
  bundles_.clear();
  bundles_.shrink_to_fit();
  lost_blocks_.clear();
  inputs_written_ = 0;
  bytes_written_ = 0;
  has_spares = false;
}

void ShuffleState::forget_dead_ranks() {
  Dataset::forget_dead_ranks();
  has_spares = false;
  lost_blocks_.clear();
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (!blocks[i].exists()) lost_blocks_.push_back(i);
  }
  for (auto& bundles : bundles_) {
    std::erase_if(bundles, [](const auto& bundle) { return !cluster().is_living(bundle->holder); });
  }
}

void ShuffleState::discard_lost_blocks() {
  if (lost_blocks_.empty()) return;
  for (const std::size_t block : std::exchange(lost_blocks_, {})) {
    inputs_written_ -= blocks[block].inputs.size();
    bytes_written_ -= blocks[block].bytes;
  }
  std::erase_if(blocks, [](const Block& block) { return !block.exists(); });
  has_spares = false;
  for (auto& bundles : bundles_) {
    std::erase_if(bundles, [](const auto& bundle) { return !bundle->is_whole; });
    for (const auto& bundle : bundles) bundle->has_block.clear();
  }
}

std::span<const std::shared_ptr<Bundle>> ShuffleState::bundles_of(int partition) const {
  if (bundles_.empty()) return {};
  return bundles_[partition];
}

void ShuffleState::add_bundle(int partition, std::shared_ptr<Bundle> bundle) {
  bundles_.resize(shuffle.partitions);
  bundles_[partition].push_back(std::move(bundle));
}

void ShuffleState::end_loan(int partition, int rank) {
  std::erase_if(bundles_[partition],
                [&](const auto& bundle) { return bundle->is_whole && bundle->holder == rank; });
  lent_.resize(shuffle.partitions);
  lent_[partition] = true;
}

const Bundle* ShuffleState::whole_bundle(int partition, std::optional<int> rank) const {
  for (const auto& bundle : bundles_of(partition)) {
    if (bundle->is_whole && (!rank || bundle->holder == *rank)) return bundle.get();
  }
  return nullptr;
}

const Bundle* ShuffleState::bundle_with_block(int partition, std::size_t block) const {
  for (const auto& bundle : bundles_of(partition)) {
    if (block < bundle->has_block.size() && bundle->has_block[block]) return bundle.get();
  }
  return nullptr;
}

}  // namespace pipec::rt
