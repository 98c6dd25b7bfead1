// The natives of stdlib/rdd_ranking.pipe. An entry starts with its key.
#include <algorithm>
#include <span>
#include <vector>

#include "runtime/values/natives/sorting.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// Up to this size, a shortlist is kept sorted by insertion and has no other entries.
constexpr std::int64_t kShortListSize = 32;

void truncate(const Type* entry, List& list, std::int64_t length) {
  const std::int64_t dropped = list.length() - length;
  if (dropped <= 0) return;
  release(entry, list.items() + length * entry->words, dropped);
  list.size_and_flags -= dropped;
}

List least_of(const Type* key, const Type* entry, const List& entries, std::int64_t n) {
  std::vector<Word> keys(entries.length() * key->words);
  for (std::int64_t i = 0; i < entries.length(); ++i) {
    std::copy_n(entries.items() + i * entry->words, key->words, keys.data() + i * key->words);
  }
  const List borrowed_keys{{keys.data(), static_cast<Word>(entries.length())}};
  List least = sorted_by_keys(entry, entries, key, borrowed_keys, true);
  truncate(entry, least, std::max<std::int64_t>(n, 0));
  return least;
}

/// Opens a gap for `added` in a sorted List, after its equals, by shifting the rest over the last entry.
Word* open_gap(const Type* key, const Type* entry, const List& list, const Word* added) {
  const int words = entry->words;
  Word* const last = list.items() + (list.length() - 1) * words;
  // In sorted input, each entry that gets this far is the least yet.
  Word* gap = last != list.items() && compare(key, added, list.items()) < 0 ? list.items() : last;
  while (gap != list.items() && compare(key, added, gap - words) < 0) gap -= words;
  std::copy_backward(gap, last, last + words);
  return gap;
}

}  // namespace

extern "C" {

void pipe_least_entries(List* result, const Type* key, const Type* entry, const List* list, std::int64_t n) {
  *result = least_of(key, entry, *list, n);
}

void pipe_least_of_shortlists(List* result, const Type* key, const Type* entry, const List* shortlists,
                              std::int64_t n) {
  std::vector<Word> words;
  Word count = 0;
  for (const List& list : std::span(static_cast<const List*>(shortlists->data), shortlists->length())) {
    words.insert(words.end(), list.items(), list.items() + list.length() * entry->words);
    count += list.length();
  }
  *result = least_of(key, entry, List{{words.data(), count}}, n);
}

void pipe_shortlist_add(const Type* key, const Type* entry, List* shortlist, const Word* added,
                        std::int64_t n) {
  const bool is_short = n <= kShortListSize;
  Word* slot = push_item(entry, *shortlist);
  if (is_short) slot = open_gap(key, entry, *shortlist, added);
  std::copy_n(added, entry->words, slot);
  if (!entry->is_plain()) {
    retain(entry, slot);
    detach(entry, slot);
  }

  const std::int64_t length = shortlist->length();
  if (is_short) {
    truncate(entry, *shortlist, n);
  } else if (length == n || length - n >= n) {
    const List longer = *shortlist;
    *shortlist = least_of(key, entry, longer, n);
    release(Type::of(Kind::kList, {entry}), reinterpret_cast<const Word*>(&longer));
  }
}

}  // extern "C"
}  // namespace pipec::rt
