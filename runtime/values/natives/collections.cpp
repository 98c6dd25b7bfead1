// The natives of Lists, Maps and Sets.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "runtime/values/maps.h"
#include "runtime/values/natives/scratch.h"
#include "runtime/values/natives/slow_paths.h"
#include "runtime/values/natives/sorting.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// Words that order as the numbers do, as unsigned numbers.
class NumberOrder {
 public:
  explicit NumberOrder(const Type* type) : is_float_(type->kind == Kind::kFloat) {}

  Word encode(Word bits) const { return is_float_ ? float_order(bits) : bits ^ kSignBit; }

  double decode(Word order) const {
    if (!is_float_) return static_cast<double>(static_cast<std::int64_t>(order ^ kSignBit));
    return std::bit_cast<double>((order & kSignBit) != 0 ? order ^ kSignBit : ~order);
  }

 private:
  static constexpr Word kSignBit = Word{1} << 63;
  bool is_float_;
};

double interpolate(double low, double high, double fraction) {
  if (low == high) return low;
  const double gap = high - low;
  return std::isfinite(gap) ? low + gap * fraction : low * (1 - fraction) + high * fraction;
}

}  // namespace

extern "C" {

void pipe_sorted(List* result, const Type* item, const List* items) {
  *result = sorted(item, *items);
}

void pipe_sorted_by_keys(List* result, const Type* item, const Type* key, const List* items, const List* keys,
                         std::int64_t ascending) {
  *result = sorted_by_keys(item, *items, key, *keys, ascending != 0);
}

double pipe_percentile(const Type* type, const List* items, double p, Site site) {
  if (!(p >= 0 && p <= 1))
    throw JobError(fmt::format("`percentile` takes p from 0.0 to 1.0, not {}", p), site);
  if (items->length() == 0) throw JobError("an empty List has no median or percentile", site);
  const NumberOrder order(type);
  Scratch<Word> room(items->length());
  const std::span words(room.data(), items->length());
  std::transform(items->items(), items->items() + words.size(), words.begin(),
                 [&](Word bits) { return order.encode(bits); });
  const double position = p * static_cast<double>(words.size() - 1);
  const auto below = words.begin() + static_cast<std::ptrdiff_t>(position);
  std::nth_element(words.begin(), below, words.end());
  const double fraction = position - std::floor(position);
  if (fraction == 0) return order.decode(*below);
  return interpolate(order.decode(*below), order.decode(*std::min_element(below + 1, words.end())), fraction);
}

List pipe_slow_drop_last(const Type* item, List items) {
  reserve(item, items, 0);
  --items.size_and_flags;
  release(item, items.items() + items.length() * item->words);
  return items;
}

void pipe_push_to_group(const Type* map_type, const Type* /*key_type*/, const Type* item_type, List* groups,
                        const Word* key, const Word* item) {
  copy_few_words(item, item_type->words, push_item(item_type, as_list(map_slot(map_type, *groups, key))));
  if (!item_type->is_plain()) retain(item_type, item);
}

void pipe_remove_key(const Type* map_type, const Type* /*key_type*/, List* map, const Word* key) {
  map_remove(map_type, *map, key);
}

}  // extern "C"
}  // namespace pipec::rt
