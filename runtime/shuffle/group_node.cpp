// `groupByKey` and `cogroup`.
#include <utility>

#include "runtime/shuffle/grouper.h"
#include "runtime/shuffle/pair_shuffle.h"
#include "runtime/shuffle/value_bundler.h"

namespace pipec::rt {
namespace {

class GroupNode final : public KeyedNode {
 public:
  using KeyedNode::KeyedNode;

  void plan() override {
    plan_layout();
    for (const NodePtr& parent : parents) {
      const bool bundles = ValueBundler::suits(parent->row_type->parts[1]);
      sides_.push_back(PairShuffle::of(parent, layout_, {.bundles_values = bundles}));
    }
  }

  Needs needs(int partition) const override {
    Needs needs;
    for (const auto& side : sides_) side->add_needs(partition, needs);
    return needs;
  }

  bool compute(int partition, const Demand& /*demand*/, RowSink& sink, Task& task) override {
    Pile pile;
    std::vector<const Type*> rows;
    for (const auto& side : sides_) {
      side->collect(partition, task, static_cast<int>(rows.size()), pile);
      rows.push_back(side->input->row_type);
    }
    const Type* key = row_type->parts[0];
    Grouper grouper(key, std::move(rows), sink);
    const auto group = [&](const Pile& piece) { return grouper.group(piece); };
    return PileCutter{key, Grouper::weigh, group}.cut(pile, layout_.of_one_partition());
  }

 private:
  std::vector<std::shared_ptr<PairShuffle>> sides_;
};

}  // namespace

extern "C" {

void pipe_rdd_group(Reference* result, const Type* key, const Type* value, const Reference* rows,
                    std::int64_t partitions, Site site) {
  const Type* row = Type::of(Kind::kTuple, {key, Type::of(Kind::kList, {value})});
  *result =
      make_rdd(std::make_shared<GroupNode>("groupByKey", row, std::vector{node_of(*rows)}, partitions, site));
}

void pipe_rdd_cogroup(Reference* result, const Type* key, const Type* left_value, const Type* right_value,
                      const Reference* left, const Reference* right, std::int64_t partitions, Site site) {
  const Type* groups =
      Type::of(Kind::kTuple, {Type::of(Kind::kList, {left_value}), Type::of(Kind::kList, {right_value})});
  *result =
      make_rdd(std::make_shared<GroupNode>("cogroup", Type::of(Kind::kTuple, {key, groups}),
                                           std::vector{node_of(*left), node_of(*right)}, partitions, site));
}

}  // extern "C"

}  // namespace pipec::rt
