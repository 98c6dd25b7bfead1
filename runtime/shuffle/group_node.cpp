// `groupByKey` and `cogroup`.
#include <deque>
#include <utility>

#include "runtime/memory/list_builder.h"
#include "runtime/memory/strided.h"
#include "runtime/shuffle/pair_shuffle.h"
#include "runtime/shuffle/value_bundler.h"

namespace pipec::rt {
namespace {

/// Groups one pile after another. A pile that its hot keys make too heavy for memory is grouped a stretch of
/// keys at a time, which gives the same rows in the same order.
class Grouper {
 public:
  Grouper(const Type* key, std::vector<const Type*> rows, RowSink& sink)
      : key_(key), rows_(std::move(rows)), table_(key, value_types(rows_)), sink_(sink) {}

  static std::size_t weigh(const Pile& pile) { return pile.weight(0) + pile.weight(1); }

  bool group(const Pile& pile) {
    return weigh(pile) <= limit_ ? group_in_memory(pile) : group_by_stretches(pile);
  }

 private:
  static std::vector<const Type*> value_types(std::vector<const Type*> types) {
    for (const Type*& type : types) type = type->parts[1];
    return types;
  }

  int sides() const { return static_cast<int>(rows_.size()); }

  bool group_in_memory(const Pile& pile) {
    table_.build(pile, 0);
    return sink_.push(table_.keys().entries());
  }

  bool group_by_stretches(const Pile& pile) {
    KeyTable keys(key_, key_->words);
    const std::vector<std::size_t> weights = weigh_keys(pile, keys);

    // A stretch is either light enough for memory, or one key.
    std::vector<std::uint32_t> stretch_of(weights.size());
    std::vector<KeyId> first_keys = {1};
    for (std::size_t id = 1, weight = 0; id < weights.size(); weight += weights[id++]) {
      if (weight > 0 && weight + weights[id] > limit_) {
        first_keys.push_back(id);
        weight = 0;
      }
      stretch_of[id] = first_keys.size() - 1;
    }

    const auto count = static_cast<std::uint32_t>(first_keys.size());
    const Pile stretches = count == 1 ? pile : separate(pile, keys, stretch_of, count);
    for (std::uint32_t index = 0; index < count; ++index) {
      const Pile stretch = count == 1 ? pile : stretches.bucket(index);
      const KeyId first = first_keys[index];
      if (!(weights[first] > limit_ ? push_huge_group(keys.entry(first), stretch) : group_in_memory(stretch)))
        return false;
    }
    return true;
  }

  /// Numbers the keys as a GroupTable would, and gives the weight of each.
  std::vector<std::size_t> weigh_keys(const Pile& pile, KeyTable& keys) const {
    std::vector<std::size_t> weights;
    for (int side = 0; side < sides(); ++side) {
      for (const Pile::Part& part : pile.parts()) {
        if (part.side() != side) continue;
        const RowLayout layout(part.type());
        part.for_each([&](KeyedRows rows) {
          KeyId ids[kBatchRows];
          std::uint32_t founders[kBatchRows];
          keys.insert(rows, ids, founders);
          weights.resize(keys.size() + 1);
          for (std::size_t i = 0; i < rows.count; ++i) {
            weights[ids[i]] += layout.row_bytes() + layout.heap_bytes(rows[i]) + Pile::kRowOverhead;
          }
        });
      }
    }
    return weights;
  }

  static Pile separate(const Pile& pile, const KeyTable& keys, const std::vector<std::uint32_t>& stretch_of,
                       std::uint32_t count) {
    std::vector<Pile::Input> inputs;
    for (const Pile::Part& part : pile.parts()) {
      RunsWriter writer(part.type(), count);
      part.for_each([&](KeyedRows rows) {
        std::uint32_t buckets[kBatchRows];
        keys.find(rows, buckets);
        for (std::size_t i = 0; i < rows.count; ++i) buckets[i] = stretch_of[buckets[i]];
        writer.scatter({rows.first, rows.count}, buckets);
      });
      inputs.push_back({writer.finish(), part.side()});
    }
    Pile stretches;
    stretches.append(inputs, {0, count});
    return stretches;
  }

  bool push_huge_group(const Word* key, const Pile& pile) {
    const std::size_t key_words = key_->words;
    std::vector<Word> row(key, key + key_words);
    std::deque<ListBuilder> lists;
    for (int side = 0; side < sides(); ++side) {
      const Type* value = rows_[side]->parts[1];
      ListBuilder& list = lists.emplace_back(value);
      const std::size_t value_words = value->words;
      std::vector<Word> values(kBatchRows * value_words);
      pile.for_each(side, [&](KeyedRows rows, const Type* type) {
        if (type == rows_[side]) {
          copy_strided({values.data(), value_words}, {rows.first + key_words, rows.stride}, rows.count,
                       value_words);
          list.push({values.data(), rows.count});
          return;
        }
        for (std::size_t i = 0; i < rows.count; ++i) {
          const List& bundle = as_list(rows[i] + key_words);
          list.push({bundle.items(), static_cast<std::size_t>(bundle.length())});
        }
      });
      const List group = list.finish();
      row.insert(row.end(), {reinterpret_cast<Word>(group.data), group.size_and_flags});
    }
    return sink_.push({row.data(), 1});
  }

  const Type* key_;
  std::vector<const Type*> rows_;  // Of each side.
  GroupTable table_;
  RowSink& sink_;
  std::size_t limit_ = task_memory_limit();
};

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
