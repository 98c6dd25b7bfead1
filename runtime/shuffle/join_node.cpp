// Inner, outer and anti joins.
#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "runtime/shuffle/join_prober.h"
#include "runtime/shuffle/join_shares.h"

namespace pipec::rt {
namespace {

/// A join takes one of three forms:
///
///   broadcast    one side is small: every rank builds it whole, and the other streams past it where it is;
///   streamed     a side is placed already, and the other's partition fits one table: likewise, by partition;
///   partitioned  both sides are cut into piles, and the lighter side of each is built. Hot
///                partitions are shared (join_shares.h).
class JoinNode final : public KeyedNode {
 public:
  JoinNode(std::string label, const Type* row_type, std::vector<NodePtr> parents, const JoinShape& shape,
           std::int64_t partitions, Site site)
      : KeyedNode(std::move(label), row_type, std::move(parents), partitions, site), shape_(shape) {}

  void plan() override {
    plan_layout();
    const std::optional<int> candidate = broadcast_candidate();
    for (const int side : {kLeftSide, kRightSide}) {
      sides_[side] = PairShuffle::of(
          parents[side], layout_,
          {.drops_values = side == kRightSide && !shape_.gives_matches, .always_moves = side == candidate});
      if (sides_[side]->moves_rows()) keep_for_reuse(sides_[side]);
    }
    if (candidate && sides_[*candidate]->try_broadcast(site)) {
      is_broadcast_ = true;
      streamed_side_ = 1 - *candidate;
      partitions = parents[*streamed_side_]->partitions;
      hash_partitioned = parents[*streamed_side_]->hash_partitioned;
      return;
    }
    for (const int side : {smaller_side(), 1 - smaller_side()}) {
      if (!sides_[side]->moves_rows() && can_build(1 - side)) streamed_side_ = side;
    }
    if (chooses_partitions() && sides_[kLeftSide]->moves_rows() && sides_[kRightSide]->moves_rows()) {
      shares_ = share_hot_partitions(*sides_[kLeftSide], *sides_[kRightSide], shape_, site);
      if (shares_.empty()) return;
      partitions = shares_.rbegin()->first + 1;
      hash_partitioned = false;
    }
  }

  Needs needs(int partition) const override {
    if (is_broadcast_) return {.parents = {{parents[*streamed_side_].get(), partition}}};
    if (const auto found = shares_.find(partition); found != shares_.end()) {
      const JoinShare& share = found->second;
      return {.parents = {{share.streamed.get(), share.partition}, {share.built.get(), share.partition}}};
    }
    Needs needs;
    for (const auto& side : sides_) side->add_needs(partition, needs);
    return needs;
  }

  bool compute(int partition, const Demand& demand, RowSink& sink, Task& task) override {
    JoinProber prober(shape_, row_type, demand, sink);
    if (shares_.contains(partition)) return join_share(shares_.at(partition), prober, task);
    Pile pile;
    if (!streamed_side_) {
      for (const int side : {kLeftSide, kRightSide}) sides_[side]->collect(partition, task, side, pile);
      return join_piles(pile, prober);
    }

    const int streamed = *streamed_side_;
    const int built = 1 - streamed;
    const auto stream_past = [&](const GroupTable& table) {
      prober.start(table, built);
      return task.read(*parents[streamed], partition, streamed_demand(demand), prober) && prober.finish();
    };
    if (is_broadcast_) return stream_past(sides_[built]->broadcast_table());

    sides_[built]->collect(partition, task, built, pile);
    if (pile.weight(built) <= kHeaviestPile) {
      GroupTable table(shape_.key, {shape_.values[built]});
      table.build(std::exchange(pile, {}), built);
      return stream_past(table);
    }
    sides_[streamed]->collect(partition, task, streamed, pile);
    return join_piles(pile, prober);
  }

  void forget() override {
    if (is_broadcast_) sides_[1 - *streamed_side_]->forget_table();
  }

 private:
  bool can_build(int side) const { return shape_.gives_matches || side == kRightSide; }

  int smaller_side() const {
    return likely_bytes(*parents[kLeftSide]) < likely_bytes(*parents[kRightSide]) ? kLeftSide : kRightSide;
  }

  /// The side to measure. No task knows which rows of a broadcast side matched nowhere, so it cannot be one
  /// whose unmatched rows are kept; and broadcasting gains nothing if the other side need not move anyway.
  std::optional<int> broadcast_candidate() const {
    if (!chooses_partitions()) return std::nullopt;
    const int side = shape_.keeps[smaller_side()] ? 1 - smaller_side() : smaller_side();
    if (shape_.keeps[side] || is_placed(*parents[1 - side], layout_)) return std::nullopt;
    return side;
  }

  /// Only a streamed side may lose unused leaves: elsewhere their bytes decide how piles are cut.
  Demand streamed_demand(const Demand& demand) const {
    Demand result{.order_matters = demand.order_matters};
    if (demand.used_leaves.empty()) return result;
    const std::size_t key_leaves = shape_.key->leaves.size();
    const std::size_t value_leaves = shape_.values[*streamed_side_]->leaves.size();
    const std::size_t first = *streamed_side_ == kRightSide
                                  ? row_type->leaves.size() - value_leaves
                                  : key_leaves + (shape_.is_optional(kLeftSide) ? 1 : 0);
    result.used_leaves = std::string(key_leaves, '1') + demand.used_leaves.substr(first, value_leaves);
    return result;
  }

  int side_to_build(const Pile& pile) const {
    return can_build(kLeftSide) && pile.weight(kLeftSide) < pile.weight(kRightSide) ? kLeftSide : kRightSide;
  }

  static bool join_share(const JoinShare& share, JoinProber& prober, Task& task) {
    RunsWriter built_rows(share.built->row_type);
    task.read(*share.built, share.partition, Demand(), built_rows);
    const GroupTable table = GroupTable::of_pairs(built_rows.finish());
    prober.start(table, share.built_side);
    return task.read(*share.streamed, share.partition, Demand(), prober) && prober.finish();
  }

  /// A hot key makes its side the heavier one, which is streamed.
  bool join_piles(const Pile& pile, JoinProber& prober) const {
    std::optional<GroupTable> tables[2];
    const auto weigh = [&](const Pile& piece) { return piece.weight(side_to_build(piece)); };
    const auto join = [&](const Pile& piece) {
      const int built = side_to_build(piece);
      if (piece.rows(built) == 0 && !shape_.keeps[1 - built]) return true;
      if (!tables[built]) tables[built].emplace(shape_.key, std::vector{shape_.values[built]});
      tables[built]->build(piece, built);
      prober.start(*tables[built], built);
      return piece.read(1 - built, prober) && prober.finish();
    };
    return PileCutter{shape_.key, weigh, join, /*parts_hot_keys=*/true}.cut(pile, layout_.of_one_partition());
  }

  JoinShape shape_;
  std::shared_ptr<PairShuffle> sides_[2];
  std::map<int, JoinShare> shares_;
  std::optional<int> streamed_side_;
  bool is_broadcast_ = false;
};

const char* join_name(bool keeps_left, bool keeps_right) {
  if (keeps_left) return keeps_right ? "fullOuterJoin" : "leftOuterJoin";
  return keeps_right ? "rightOuterJoin" : "join";
}

}  // namespace

extern "C" {

void pipe_rdd_join(Reference* result, const Type* key, const Type* left_value, const Type* right_value,
                   const Type* row, const Reference* left, const Reference* right, std::int64_t keeps_left,
                   std::int64_t keeps_right, std::int64_t partitions, Site site) {
  const JoinShape shape{key, {left_value, right_value}, {keeps_left != 0, keeps_right != 0}, true};
  *result = make_rdd(std::make_shared<JoinNode>(join_name(keeps_left != 0, keeps_right != 0), row,
                                                std::vector{node_of(*left), node_of(*right)}, shape,
                                                partitions, site));
}

void pipe_rdd_anti_join(Reference* result, const Type* key, const Type* left_value,
                        const Type* /*right_value*/, const Reference* left, const Reference* right,
                        std::int64_t partitions, Site site) {
  const JoinShape shape{key, {left_value, Type::of(Kind::kUnit)}, {true, false}, false};
  *result = make_rdd(std::make_shared<JoinNode>("subtractByKey", node_of(*left)->row_type,
                                                std::vector{node_of(*left), node_of(*right)}, shape,
                                                partitions, site));
}

}  // extern "C"

}  // namespace pipec::rt
