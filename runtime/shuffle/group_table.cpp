#include "runtime/shuffle/group_table.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/shuffle/word_copy.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kTellingRows = 64;
constexpr std::size_t kMostReservedKeys = 256 << 10;

void ensure_room(Buffer& buffer, std::size_t bytes) {
  if (buffer.size() > bytes) return;
  buffer = {};
  buffer = Buffer(bytes + bytes / 8 + sizeof(Word));  // The next pile is likely to be about as large.
}

}  // namespace

GroupTable::GroupTable(const Type* key, const std::vector<const Type*>& values)
    : keys_(key, key->words + values.size() * sizeof(List) / sizeof(Word)), key_words_(key->words) {
  for (const Type* value : values) sides_.push_back({.value = value, .arena = ValueArena(value)});
}

GroupTable GroupTable::of_pairs(const RunsPtr& pairs) {
  GroupTable table(pairs->type()->parts[0], {pairs->type()->parts[1]});
  Pile pile;
  pile.append({{pairs, 0}}, pairs->all());
  table.build(pile, 0);
  return table;
}

void GroupTable::build(const Pile& pile, int first_side) {
  keys_.clear();
  shortcut_.clear();
  int pile_side = first_side;
  for (Side& side : sides_) count(pile, pile_side++, side);
  is_unique_ = keys_.size() == pile.rows(first_side);

  pile_side = first_side;
  for (std::size_t index = 0; index < sides_.size(); ++index, ++pile_side) {
    lay_out(index);
    if (sides_[index].value->words > 0) place(pile, pile_side, sides_[index]);
  }
}

void GroupTable::count(const Pile& pile, int pile_side, Side& side) {
  // Values of no words are never placed, so their ids need not be kept.
  const bool keeps_ids = side.value->words > 0;
  ensure_room(side.ids, (keeps_ids ? pile.rows(pile_side) : kBatchRows) * sizeof(KeyId));
  side.counts.clear();
  side.arena.clear();
  auto* ids = side.ids.data<KeyId>();
  pile.for_each(pile_side, [&](KeyedRows rows, const Type* type) {
    std::uint32_t founders[kBatchRows];
    const bool is_first = keys_.size() == 0 && rows.count >= kTellingRows;
    if (shortcut_.insert(keys_, rows, ids, founders) == rows.count && is_first) {
      // The keys look distinct, as those of a join's built side often are.
      keys_.reserve(std::min(pile.rows(pile_side), kMostReservedKeys));
    }
    side.counts.resize(keys_.size() + 1);
    std::size_t* const counts = side.counts.data();
    if (side.is_bundle(type)) {
      for (std::size_t i = 0; i < rows.count; ++i) counts[ids[i]] += as_list(rows[i] + key_words_).length();
    } else {
      for (std::size_t i = 0; i < rows.count; ++i) ++counts[ids[i]];
    }
    if (keeps_ids) ids += rows.count;
  });
}

void GroupTable::lay_out(std::size_t index) {
  Side& side = sides_[index];
  const std::size_t words = side.value->words;
  ensure_room(side.values, std::reduce(side.counts.begin(), side.counts.end()) * words * sizeof(Word));
  side.counts.resize(keys_.size() + 1);
  std::size_t start = 0;
  for (std::size_t id = 1; id < side.counts.size(); ++id) {
    const std::size_t length = std::exchange(side.counts[id], start);
    *list(id, index) = {{side.values.data<Word>() + start, length}};
    start += length * words;
  }
}

void GroupTable::place(const Pile& pile, int pile_side, Side& side) {
  const std::size_t words = side.value->words;
  const KeyId* ids = side.ids.data<KeyId>();
  std::vector<Word> kept(side.value->is_plain() ? 0 : kBatchRows * words);
  pile.for_each(pile_side, [&](KeyedRows rows, const Type* type) {
    const std::span<const KeyId> groups(std::exchange(ids, ids + rows.count), rows.count);
    Strided<const Word> values{rows.first + key_words_, rows.stride};
    if (side.is_bundle(type)) {
      for (std::size_t i = 0; i < rows.count; ++i) {
        const List& bundle = as_list(values[i]);
        std::size_t& cursor = side.counts[groups[i]];
        std::copy_n(bundle.items(), bundle.length() * words, side.values.data<Word>() + cursor);
        cursor += bundle.length() * words;
      }
      return;
    }
    if (!kept.empty()) {
      copy_strided({kept.data(), words}, values, rows.count, words);
      side.arena.keep(kept.data(), words, rows.count);
      values = {kept.data(), words};
    }
    distribute_words(values, groups, words, side.counts.data(), side.values.data<Word>());
  });
}

}  // namespace pipec::rt
