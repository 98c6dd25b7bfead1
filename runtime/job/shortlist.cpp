// The natives of stdlib/rdd_ranking.pipe. An entry starts with its key.
#include <algorithm>
#include <vector>

#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// Up to this size, a shortlist is kept sorted by insertion and has no other entries.
constexpr std::int64_t kShortListSize = 32;

using Entries = std::vector<const Word*>;

void gather(Entries& entries, const Type* entry, const List& list) {
  for (std::int64_t i = 0; i < list.length(); ++i) entries.push_back(list.items() + i * entry->words);
}

List least_of(Entries entries, const Type* key, const Type* entry, std::int64_t n) {
  std::stable_sort(entries.begin(), entries.end(),
                   [key](const Word* a, const Word* b) { return compare(key, a, b) < 0; });
  const std::int64_t length = std::clamp<std::int64_t>(n, 0, std::ssize(entries));
  const List least = make_list(entry, length);
  for (std::int64_t i = 0; i < length; ++i)
    std::copy_n(entries[i], entry->words, least.items() + i * entry->words);
  retain(entry, least.items(), length);
  return least;
}

/// Moves the last entry to its sorted place, after its equals.
void sink_last(const Type* key, const Type* entry, const List& list) {
  const int words = entry->words;
  Word* const last = list.items() + (list.length() - 1) * words;
  Word* place = last;
  while (place != list.items() && compare(key, last, place - words) < 0) place -= words;
  std::rotate(place, last, last + words);
}

}  // namespace

extern "C" {

void pipe_least_entries(List* result, const Type* key, const Type* entry, const List* list, std::int64_t n) {
  Entries entries;
  gather(entries, entry, *list);
  *result = least_of(std::move(entries), key, entry, n);
}

void pipe_least_of_shortlists(List* result, const Type* key, const Type* entry, const List* shortlists,
                              std::int64_t n) {
  Entries entries;
  const auto* lists = static_cast<const List*>(shortlists->data);
  for (std::int64_t i = 0; i < shortlists->length(); ++i) gather(entries, entry, lists[i]);
  *result = least_of(std::move(entries), key, entry, n);
}

void pipe_shortlist_add(const Type* key, const Type* entry, List* shortlist, const Word* added,
                        std::int64_t n) {
  Word* const slot = push_item(entry, *shortlist);
  std::copy_n(added, entry->words, slot);
  retain(entry, slot);
  detach(entry, slot);

  const std::int64_t length = shortlist->length();
  if (n <= kShortListSize) {
    sink_last(key, entry, *shortlist);
    if (length <= n) return;
    release(entry, slot);
    --shortlist->size_and_flags;
  } else if (length == n || length - n >= n) {
    const List longer = *shortlist;
    pipe_least_entries(shortlist, key, entry, &longer, n);
    release(Type::of(Kind::kList, {entry}), reinterpret_cast<const Word*>(&longer));
  }
}

}  // extern "C"
}  // namespace pipec::rt
