#include "runtime/shuffle/join_shares.h"

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/schedule/jobs.h"

namespace pipec::rt {
namespace {

constexpr std::int64_t kSmallestShare = 8 << 20;
constexpr std::int64_t kLargestBuiltSide = 16 << 20;
constexpr std::int64_t kFewestShares = 4;
constexpr std::int64_t kMostShares = 64;

std::int64_t median(std::vector<std::int64_t> sizes) {
  const auto middle = sizes.begin() + (std::ssize(sizes) - 1) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

}  // namespace

std::map<int, JoinShare> share_hot_partitions(const PairShuffle& left, const PairShuffle& right,
                                              const JoinShape& shape, Site site) {
  const std::array sides = {&left, &right};
  const std::array bytes = {measure_shuffle(left), measure_shuffle(right)};
  const std::int64_t share_bytes =
      std::max(median(bytes[kLeftSide]) + median(bytes[kRightSide]), kSmallestShare);

  std::map<int, JoinShare> shares;
  int next_number = left.partitions;
  for (int partition = 0; partition < left.partitions; ++partition) {
    const int built = bytes[kLeftSide][partition] < bytes[kRightSide][partition] ? kLeftSide : kRightSide;
    const auto count = static_cast<int>(std::min(bytes[1 - built][partition] / share_bytes, kMostShares));
    // No one share knows which built rows matched nowhere.
    if (count < kFewestShares || shape.keeps[built] || bytes[built][partition] > kLargestBuiltSide) continue;

    const NodePtr built_rows = sides[built]->arrivals(site);
    for (int share = 0; share < count; ++share) {
      shares[share == 0 ? partition : next_number++] = {partition, built, built_rows,
                                                        sides[1 - built]->arrivals(site, share, count)};
    }
  }
  return shares;
}

}  // namespace pipec::rt
