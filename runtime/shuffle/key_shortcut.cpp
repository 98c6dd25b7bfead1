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

bool starts_with_runs(std::span<const KeyId> ids) {
  constexpr std::size_t kSampleRows = 32;
  const std::size_t rows = std::min(ids.size(), kSampleRows);
  std::size_t repeats = 0;
  for (std::size_t row = 1; row < rows; ++row) repeats += static_cast<std::size_t>(ids[row] == ids[row - 1]);
  return 2 * repeats > rows;
}

/// Lists the rows that start a run of equal keys, and gives their number.
template <typename Same>
std::size_t find_runs(KeyedRows rows, std::uint32_t* starts, Same same) {
  std::size_t count = 0;
  for (std::size_t row = 0; row < rows.count; ++row) {
    starts[count] = row;
    count += static_cast<std::size_t>(row == 0 || !same(rows[row - 1], rows[row]));
  }
  return count;
}

}  // namespace

std::size_t KeyShortcut::insert(KeyTable& table, KeyedRows rows, KeyId* ids, std::uint32_t* founders) {
  if (ids_.empty()) {
    const std::size_t added =
        in_runs_ ? insert_runs(table, rows, ids, founders) : table.insert(rows, ids, founders);
    in_runs_ = starts_with_runs({ids, rows.count});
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
  return misses == 0 ? 0 : insert_some(table, rows, ids, {founders, misses});
}

std::size_t KeyShortcut::insert_runs(KeyTable& table, KeyedRows rows, KeyId* ids, std::uint32_t* founders) {
  const Type* key = table.key_type();
  std::size_t runs = 0;
  if (key->kind == Kind::kString) {
    runs = find_runs(rows, founders, same_string);
  } else {
    with_row_width(key->words, [&, plain = key->is_plain()](auto width) {
      runs = find_runs(rows, founders, [=](const Word* a, const Word* b) {
        return same_words(a, b, width) || (!plain && equal(key, a, b));
      });
    });
  }
  std::fill_n(ids, rows.count, 0);
  const std::size_t added = insert_some(table, rows, ids, {founders, runs});
  KeyId id = 0;
  for (std::size_t row = 0; row < rows.count; ++row) ids[row] = id = ids[row] != 0 ? ids[row] : id;
  return added;
}

/// Inserts the chosen rows alone, and leaves the founders at the start of `chosen`.
std::size_t KeyShortcut::insert_some(KeyTable& table, KeyedRows rows, KeyId* ids,
                                     std::span<std::uint32_t> chosen) {
  const std::size_t words = table.key_type()->words;
  chosen_keys_.resize(kBatchRows * words);
  gather_words(chosen_keys_.data(), words, chosen.size(), words,
               [=](std::size_t i) { return rows[chosen[i]]; });
  KeyId chosen_ids[kBatchRows];
  std::uint32_t founders[kBatchRows];
  const std::size_t added = table.insert({chosen_keys_.data(), words, chosen.size()}, chosen_ids, founders);
  for (std::size_t i = 0; i < chosen.size(); ++i) ids[chosen[i]] = chosen_ids[i];
  for (std::size_t i = 0; i < added; ++i) chosen[i] = chosen[founders[i]];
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

  rows_waited_ = 0;
}

}  // namespace pipec::rt
