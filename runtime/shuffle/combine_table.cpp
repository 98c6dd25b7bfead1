#include "runtime/shuffle/combine_table.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "runtime/shuffle/word_copy.h"
#include "runtime/values/value_ops.h"
#include "runtime/values/vector_dispatch.h"

namespace pipec::rt {
namespace {

PIPE_VECTORIZED void locate(const KeyId* ids, Word* first_state, std::uint32_t entry_words, KeyedRows rows,
                            Word** __restrict states, const Word** __restrict values) {
  for (std::size_t row = 0; row < rows.count; ++row) {
    states[row] = first_state + std::size_t{ids[row]} * entry_words;
    values[row] = rows[row];
  }
}

struct HashedId {
  KeyHash hash;
  KeyId id;
};

/// Hashes are uniform over their range, so one counting pass all but sorts them, and insertion finishes it.
std::vector<HashedId> sort_by_hash(const KeyTable& table) {
  std::vector<KeyHash> hashes(table.size());
  KeyHash* next = hashes.data();
  for_each_slice(table.entries(), table.entry_words(), [&](KeyedRows rows) {
    hash_keys(table.key_type(), rows, next);
    next += rows.count;
    return true;
  });

  const auto [least, greatest] = std::ranges::minmax(hashes);
  const int shift = std::max(0, std::bit_width(greatest - least) - std::bit_width(hashes.size()) - 2);
  std::vector<std::uint32_t> starts(((greatest - least) >> shift) + 1);
  for (const KeyHash hash : hashes) ++starts[(hash - least) >> shift];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint32_t{0});
  std::vector<HashedId> sorted(hashes.size());
  KeyId id = 0;
  for (const KeyHash hash : hashes) sorted[starts[(hash - least) >> shift]++] = {hash, ++id};

  const auto precedes = [&](HashedId a, HashedId b) {
    return a.hash != b.hash ? a.hash < b.hash
                            : compare(table.key_type(), table.entry(a.id), table.entry(b.id)) < 0;
  };
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    for (std::size_t j = i; j > 0 && precedes(sorted[j], sorted[j - 1]); --j)
      std::swap(sorted[j], sorted[j - 1]);
  }
  return sorted;
}

}  // namespace

CombineTable::CombineTable(const Aggregation& aggregation)
    : aggregation_(aggregation), keys_(aggregation.key, aggregation.output->words) {}

CombineTable::~CombineTable() {
  release_states();
}

/// The first row of each new key goes to `found`, and then all other rows, in order, to `update`.
template <typename Found>
void CombineTable::fold(KeyedRows rows, UpdateKernel update, Found found) {
  KeyId ids[kBatchRows];
  std::uint32_t founders[kBatchRows];
  const std::size_t founder_count = shortcut_.insert(keys_, rows, ids, founders);
  if (update == nullptr) return;

  Word* states[kBatchRows];
  const Word* values[kBatchRows];
  Word* const first_state = state(0);
  const std::size_t entry_words = keys_.entry_words();
  const KeyedRows all_values{rows.first + aggregation_.key->words, rows.stride, rows.count};
  if (founder_count == 0) {
    locate(ids, first_state, entry_words, all_values, states, values);
    update(aggregation_.captures, states, values, rows.count);
    return;
  }

  for (std::size_t i = 0; i < founder_count; ++i) {
    states[i] = first_state + std::exchange(ids[founders[i]], 0) * entry_words;
    values[i] = all_values[founders[i]];
  }
  found(states, values, founder_count);

  std::size_t count = 0;
  for (std::size_t row = 0; row < rows.count; ++row) {
    states[count] = first_state + ids[row] * entry_words;
    values[count] = all_values[row];
    count += static_cast<std::size_t>(ids[row] != 0);
  }
  update(aggregation_.captures, states, values, count);
}

void CombineTable::add(KeyedRows rows) {
  fold(rows, aggregation_.kernels.add,
       [&](Word* const* states, const Word* const* values, std::size_t count) {
         // The states that a failing `create` does not reach are released too.
         if (const Type* type = aggregation_.state; !type->is_plain()) {
           for (std::size_t i = 0; i < count; ++i) std::fill_n(states[i], type->words, 0);
         }
         aggregation_.kernels.create(aggregation_.captures, states, values, static_cast<std::int64_t>(count));
       });
}

void CombineTable::merge(KeyedRows rows) {
  fold(rows, aggregation_.kernels.merge,
       [&](Word* const* states, const Word* const* values, std::size_t count) {
         const Type* type = aggregation_.state;
         gather_words(states[0], keys_.entry_words(), count, type->words,
                      [values](std::size_t i) { return values[i]; });
         if (type->is_plain()) return;
         for (std::size_t i = 0; i < count; ++i) {
           retain(type, states[i]);
           detach(type, states[i]);
         }
       });
}

void CombineTable::clear() {
  release_states();
  keys_.clear();
  shortcut_.clear();
}

std::size_t CombineTable::measure_states() const {
  std::size_t bytes = 0;
  for (std::size_t id = 1; id <= keys_.size(); ++id) bytes += flat_size(aggregation_.state, state(id));
  return bytes;
}

void CombineTable::release_states() {
  if (aggregation_.state->is_plain()) return;
  for (std::size_t id = 1; id <= keys_.size(); ++id) release(aggregation_.state, state(id));
}

bool push_in_hash_order(const KeyTable& table, RowSink& sink) {
  if (table.size() == 0) return true;
  const std::vector<HashedId> sorted = sort_by_hash(table);
  const std::size_t words = table.entry_words();
  std::vector<Word> rows(std::min(sorted.size(), kBatchRows) * words);
  for (std::size_t done = 0; done < sorted.size(); done += kBatchRows) {
    const std::size_t count = std::min(kBatchRows, sorted.size() - done);
    gather_words(rows.data(), words, count, words,
                 [&](std::size_t i) { return table.entry(sorted[done + i].id); });
    if (!sink.push({rows.data(), count})) return false;
  }
  return true;
}

}  // namespace pipec::rt
