#include "runtime/shuffle/key_shortcut.h"

#include <algorithm>
#include <bit>

#include "runtime/shuffle/word_copy.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kMostKeys = 4096;
constexpr std::size_t kSparseness = 32;

template <typename Width>
Word cheap_hash(const Word* key, Width width) {
  constexpr Word kFactor = 0x9e3779b97f4a7c15;
  Word hash = 0;
  Word factor = kFactor;
  for (std::size_t i = 0; i < width; ++i, factor *= kFactor) hash += key[i] * factor;
  return hash;
}

/// Lists the rows that it misses, and gives their number.
template <typename Width>
[[gnu::noinline]] std::size_t look_up(const std::uint16_t* index, int shift, KeyedRows entries,
                                      KeyedRows rows, Width width, KeyId* __restrict ids,
                                      std::uint32_t* __restrict missed) {
  for (std::size_t row = 0; row < rows.count; ++row) ids[row] = index[cheap_hash(rows[row], width) >> shift];
  std::size_t count = 0;
  for (std::size_t row = 0; row < rows.count; ++row) {
    missed[count] = row;
    count += static_cast<std::size_t>(!same_words(entries[ids[row]], rows[row], width));
  }
  return count;
}

}  // namespace

std::size_t KeyShortcut::insert(KeyTable& table, KeyedRows rows, KeyId* ids, std::uint32_t* founders) {
  if (ids_.empty()) {
    const std::size_t added = table.insert(rows, ids, founders);
    rows_waited_ += rows.count;
    if (table.size() <= kMostKeys && rows_waited_ >= patience_ * (table.size() + kBatchRows)) build(table);
    return added;
  }

  std::size_t misses = 0;
  with_row_width(table.key_type()->words, [&](auto width) {
    misses = look_up(ids_.data(), shift_, {table.entry(0), table.entry_words()}, rows, width, ids, founders);
  });
  if (misses > kBatchRows / 8) {
    ids_.clear();
    patience_ *= 2;
  }
  return misses == 0 ? 0 : insert_missed(table, rows, ids, {founders, misses});
}

/// Leaves the founders at the start of `missed`.
std::size_t KeyShortcut::insert_missed(KeyTable& table, KeyedRows rows, KeyId* ids,
                                       std::span<std::uint32_t> missed) {
  const std::size_t words = table.key_type()->words;
  gather_words(missed_keys_.data(), words, missed.size(), words,
               [=](std::size_t i) { return rows[missed[i]]; });
  KeyId missed_ids[kBatchRows];
  std::uint32_t founders[kBatchRows];
  const std::size_t added = table.insert({missed_keys_.data(), words, missed.size()}, missed_ids, founders);
  for (std::size_t i = 0; i < missed.size(); ++i) ids[missed[i]] = missed_ids[i];
  for (std::size_t i = 0; i < added; ++i) missed[i] = missed[founders[i]];
  return added;
}

void KeyShortcut::clear() {
  ids_.clear();
  rows_waited_ = 0;
  patience_ = kLeastPatience;
}

/// Where keys collide the earliest wins. Unused places lead to the first key, so every id is that of a real
/// key.
void KeyShortcut::build(const KeyTable& table) {
  const std::size_t words = table.key_type()->words;
  ids_.assign(std::bit_ceil(kSparseness * std::max(table.size(), kBatchRows)), 1);
  shift_ = std::countl_zero(ids_.size() - 1);
  for (std::size_t id = table.size(); id > 0; --id) ids_[cheap_hash(table.entry(id), words) >> shift_] = id;
  missed_keys_.resize(kBatchRows * words);
  rows_waited_ = 0;
}

}  // namespace pipec::rt
