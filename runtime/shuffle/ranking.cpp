// The natives of stdlib/rdd_ranking.pipe.
#include <algorithm>
#include <numeric>
#include <vector>

#include "runtime/abi/entry_points.h"
#include "runtime/memory/strided.h"
#include "runtime/schedule/actions.h"
#include "runtime/schedule/jobs.h"
#include "runtime/schedule/results.h"
#include "runtime/schedule/row_count.h"
#include "runtime/shuffle/sort_node.h"
#include "runtime/values/natives/sorting.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// More rows than this are sorted in parallel, and only the wanted ones are gathered.
constexpr std::int64_t kMostGatheredRows = 32 << 10;

/// Each entry starts with its key.
List least_entries(const Type* key, const Type* entry, const List& entries, std::int64_t count) {
  const std::size_t key_words = key->words;
  const std::size_t entry_words = entry->words;
  std::vector<Word> keys(entries.length() * key_words);
  copy_strided({keys.data(), key_words}, {entries.items(), entry_words}, entries.length(), key_words);
  List least =
      sorted_by_keys(entry, entries, key, {{keys.data(), static_cast<Word>(entries.length())}}, true);
  if (const std::int64_t dropped = least.length() - count; dropped > 0) {
    release(entry, least.items() + count * entry_words, dropped);
    least.size_and_flags -= dropped;
  }
  return least;
}

List least_pairs(NodePtr pairs, std::int64_t count, Site site) {
  const Type* pair = pairs->row_type;
  if (count < INT64_MAX) pairs = least_of_each_partition(pairs, /*ascending=*/true, count, site);
  ensure_planned(*pairs);
  if (count > kMostGatheredRows / std::max(pairs->partitions, 1)) {
    pairs = materialized(pairs);
    const std::vector<std::int64_t> counts = count_each_partition(*pairs, /*order_matters=*/true);
    if (const std::int64_t rows = std::reduce(counts.begin(), counts.end()); rows > kMostGatheredRows) {
      check_result_fits(std::min(count, rows) * pair->words * sizeof(Word));
      pairs = sorted(pairs, pair, /*ascending=*/true, kAutomatic, site);
      return count < rows ? take(*pairs, count) : collect(*pairs);
    }
  }
  const List gathered = collect(*pairs);
  const List least = least_entries(pair->parts[0], pair, gathered, count);
  release(Type::of(Kind::kList, {pair}), reinterpret_cast<const Word*>(&gathered));
  return least;
}

}  // namespace

extern "C" {

void pipe_least_entries(List* result, const Type* key, const Type* entry, const List* list, std::int64_t n) {
  *result = least_entries(key, entry, *list, n);
}

void pipe_rdd_least(List* result, const Type* /*key*/, const Type* /*value*/, const Reference* rows,
                    std::int64_t n, Site site) {
  *result = at_site(site, [&] { return least_pairs(node_of(*rows), n, site); });
}

}  // extern "C"

}  // namespace pipec::rt
