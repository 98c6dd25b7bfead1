// `combineByKey` and all that is made of it, and `distinct`.
#include <algorithm>
#include <optional>
#include <utility>

#include "runtime/abi/entry_points.h"
#include "runtime/shuffle/keyed_node.h"
#include "runtime/shuffle/precombiner.h"

namespace pipec::rt {
namespace {

// The sides of a pile.
constexpr int kStates = 0;
constexpr int kRawRows = 1;

/// Equal Floats, Maps and Sets can print differently, so it matters which of them is met first.
bool has_unlike_equals(const Type* type) {
  return type->kind == Kind::kFloat || type->kind == Kind::kMap || type->kind == Kind::kSet ||
         std::ranges::any_of(type->parts, has_unlike_equals);
}

class CombineShuffle final : public KeyShuffle {
 public:
  CombineShuffle(const NodePtr& rows, KeyLayout layout, const Aggregation& aggregation)
      : KeyShuffle(rows, layout, !is_placed(*rows, layout)), aggregation_(aggregation) {
    order_free = aggregation.exact;
    folds = true;
    demand.order_matters = !aggregation.exact;
  }

 private:
  std::unique_ptr<MapWriter> make_writer(Radix radix) const override {
    return std::make_unique<Precombiner>(aggregation_, radix);
  }
  int side_of(std::size_t phase, int /*asked_for*/) const override {
    return phase % 2 == 0 ? kStates : kRawRows;
  }

  const Aggregation& aggregation_;
};

class CombineNode final : public KeyedNode {
 public:
  CombineNode(std::string label, NodePtr parent, const Aggregation& aggregation,
              std::optional<FrozenValue> captures, std::int64_t partitions, Site site)
      : KeyedNode(std::move(label), aggregation.output, {std::move(parent)}, partitions, site),
        captures_(std::move(captures)),
        aggregation_(aggregation) {
    if (captures_) aggregation_.captures = captures_->words();
  }

  void plan() override {
    plan_layout();
    shuffle_.emplace(parents[0], layout_, aggregation_);
    if (aggregation_.key == row_type) {
      // Rows are placed by the hash of all their words, unless they stay where their keys put them.
      hash_partitioned = !shuffle_->moves_rows();
    } else {
      estimated_bytes_ /= 2;
    }
  }

  Needs needs(int partition) const override {
    Needs needs;
    shuffle_->add_needs(partition, needs);
    return needs;
  }

  bool compute(int partition, const Demand& demand, RowSink& sink, Task& task) override {
    Pile pile;
    shuffle_->collect(partition, task, kStates, pile);
    CombineTable table(aggregation_);
    const auto combine = [&](const Pile& piece) {
      table.clear();
      for (const Pile::Part& part : piece.parts()) {
        part.for_each([&](KeyedRows rows) { part.side() == kStates ? table.merge(rows) : table.add(rows); });
      }
      // The rows of an exact aggregation come in any order.
      if (aggregation_.exact && demand.order_matters) return push_in_hash_order(table.keys(), sink);
      return sink.push(table.keys().entries());
    };
    return PileCutter{aggregation_.key, weigh, combine}.cut(pile, layout_.of_one_partition());
  }

 private:
  /// Each raw row may become a state, and those may be far larger.
  static std::size_t weigh(const Pile& pile) {
    const std::size_t state_weight = pile.weight(kStates) / std::max<std::size_t>(pile.rows(kStates), 1);
    return pile.weight(kStates) + std::max(pile.weight(kRawRows), pile.rows(kRawRows) * state_weight / 2);
  }

  std::optional<FrozenValue> captures_;
  Aggregation aggregation_;
  std::optional<CombineShuffle> shuffle_;
};

}  // namespace

extern "C" {

void pipe_rdd_combine(Reference* result, const Reference* parent, const Combiner* combiner,
                      const Type* output, const Type* capture_type, const Word* captures, std::int64_t exact,
                      std::int64_t partitions, Site site) {
  const NodePtr& pairs = node_of(*parent);
  const Aggregation aggregation{.key = output->parts[0],
                                .state = output->parts[1],
                                .input = pairs->row_type,
                                .output = output,
                                .kernels = *combiner,
                                .exact = exact != 0 && !has_unlike_equals(output->parts[0])};
  *result = make_rdd(std::make_shared<CombineNode>(combiner->label, pairs, aggregation,
                                                   FrozenValue(capture_type, captures), partitions, site));
}

void pipe_rdd_distinct(Reference* result, const Type* row, const Reference* rows, std::int64_t partitions,
                       Site site) {
  const Aggregation aggregation{.key = row, .state = Type::of(Kind::kUnit), .input = row, .output = row};
  *result = make_rdd(
      std::make_shared<CombineNode>("distinct", node_of(*rows), aggregation, std::nullopt, partitions, site));
}

}  // extern "C"

}  // namespace pipec::rt
