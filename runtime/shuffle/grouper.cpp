#include "runtime/shuffle/grouper.h"

#include <deque>
#include <utility>

#include "runtime/memory/list_builder.h"
#include "runtime/memory/strided.h"

namespace pipec::rt {
namespace {

std::vector<const Type*> value_types(std::vector<const Type*> types) {
  for (const Type*& type : types) type = type->parts[1];
  return types;
}

/// Numbers the keys as a GroupTable would, since the sides come in order, and gives the weight of each.
std::vector<std::size_t> weigh_keys(const Pile& pile, KeyTable& keys) {
  std::vector<std::size_t> weights;
  for (const Pile::Part& part : pile.parts()) {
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
  return weights;
}

Pile separate(const Pile& pile, const KeyTable& keys, const std::vector<std::uint32_t>& stretch_of,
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

}  // namespace

Grouper::Grouper(const Type* key, std::vector<const Type*> pairs, RowSink& sink)
    : key_(key), pairs_(std::move(pairs)), table_(key, value_types(pairs_)), sink_(sink) {}

bool Grouper::group(const Pile& pile) {
  return weigh(pile) <= limit_ ? group_in_memory(pile) : group_by_stretches(pile);
}

bool Grouper::group_in_memory(const Pile& pile) {
  table_.build(pile, 0);
  return sink_.push(table_.keys().entries());
}

bool Grouper::group_by_stretches(const Pile& pile) {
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

bool Grouper::push_huge_group(const Word* key, const Pile& pile) {
  const std::size_t key_words = key_->words;
  std::vector<Word> row(key, key + key_words);
  std::deque<ListBuilder> lists;
  for (int side = 0; side < sides(); ++side) {
    const Type* value = pairs_[side]->parts[1];
    ListBuilder& list = lists.emplace_back(value);
    const std::size_t value_words = value->words;
    std::vector<Word> values(kBatchRows * value_words);
    pile.for_each(side, [&](KeyedRows rows, const Type* type) {
      if (type == pairs_[side]) {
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

}  // namespace pipec::rt
