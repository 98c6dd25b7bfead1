// Keys are turned into words that order as they do, one leaf or one digit of a String at a time. Words are
// split by their leading bits until few are left, and those few are ranked by counting, without a branch.
#include "runtime/values/natives/sorting.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>

#include "runtime/values/natives/scratch.h"
#include "runtime/values/string_digits.h"
#include "runtime/values/value_ops.h"
#include "runtime/values/vector_dispatch.h"

namespace pipec::rt {
namespace {

/// An order word, and the item's position. An Int is its own order word, and needs no more.
struct Entry {
  std::int64_t order;
  std::size_t position;
};

std::int64_t order_of(std::int64_t number) {
  return number;
}

std::int64_t order_of(const Entry& entry) {
  return entry.order;
}

constexpr Word kSignBit = Word{1} << 63;
constexpr std::size_t kFew = 96;
constexpr std::size_t kLanes = 16;
constexpr int kMostDigitBits = 10;

/// Counts the lesser words for each of `count` words. Both arrays are rounded up to whole lanes.
PIPE_VECTORIZED void rank_words(const std::int64_t* words, std::size_t count, std::uint8_t* ranks) {
  using Lanes [[clang::ext_vector_type(kLanes)]] = std::int64_t;
  using Ranks [[clang::ext_vector_type(kLanes)]] = std::uint8_t;
  for (std::size_t first = 0; first < count; first += kLanes) {
    Lanes lanes;
    __builtin_memcpy(&lanes, words + first, sizeof lanes);
    Lanes lesser = 0;
    for (std::size_t i = 0; i < count; ++i) lesser = lanes > words[i] ? lesser + 1 : lesser;
    const Ranks narrowed = __builtin_convertvector(lesser, Ranks);
    __builtin_memcpy(ranks + first, &narrowed, sizeof narrowed);
  }
}

template <typename Item>
void sort_few(const Item* from, Item* to, std::size_t count) {
  std::int64_t words[kFew];
  std::uint8_t ranks[kFew];
  std::uint8_t ties[kFew] = {};
  for (std::size_t i = 0; i < count; ++i) words[i] = order_of(from[i]);
  rank_words(words, count, ranks);
  for (std::size_t i = 0; i < count; ++i) to[ranks[i] + ties[ranks[i]]++] = from[i];
}

/// Sorts `from` into `to`. `spare` is as long, and may be `from` itself.
template <typename Item>
void sort_into(const Item* from, Item* to, Item* spare, std::size_t count);

/// Sorts `items` in place. `spare` is as long.
template <typename Item>
void sort_in_place(Item* items, Item* spare, std::size_t count) {
  if (count < 2) return;
  std::copy_n(items, count, spare);
  sort_into(spare, items, spare, count);
}

template <typename Item>
void sort_into(const Item* from, Item* to, Item* spare, std::size_t count) {
  if (count <= kFew) return sort_few(from, to, count);
  std::int64_t least = order_of(from[0]);
  std::int64_t greatest = least;
  bool is_sorted = true;
  for (const Item& item : std::span(from, count)) {
    is_sorted &= order_of(item) >= greatest;
    least = std::min(least, order_of(item));
    greatest = std::max(greatest, order_of(item));
  }
  if (is_sorted) {
    std::copy_n(from, count, to);
    return;
  }

  const auto above_least = [least](std::int64_t order) {
    return static_cast<Word>(order) - static_cast<Word>(least);
  };
  const int digit_bits = std::min(std::bit_width(count / 16), kMostDigitBits);
  const int shift = std::max(std::bit_width(above_least(greatest)) - digit_bits, 0);
  std::size_t places[(1 << kMostDigitBits) + 1];
  const std::span buckets(places, (above_least(greatest) >> shift) + 1);
  std::ranges::fill(buckets, 0);
  for (const Item& item : std::span(from, count)) ++places[above_least(order_of(item)) >> shift];
  std::size_t start = 0;
  for (std::size_t& place : buckets) start += std::exchange(place, start);
  for (const Item& item : std::span(from, count)) to[places[above_least(order_of(item)) >> shift]++] = item;
  if (shift == 0) return;

  // Each bucket reuses the start of `spare`, which stays in cache.
  start = 0;
  for (const std::size_t end : buckets) {
    sort_in_place(to + start, spare, end - start);
    start = end;
  }
}

// Some items can be made again from their order words, and so are sorted with no positions.

struct FloatOrder {
  using Item = std::int64_t;

  /// A stable sort must keep the places of -0.0 and of NaNs among their equals.
  static bool suits(Item bits) { return bits != INT64_MIN && !std::isnan(std::bit_cast<double>(bits)); }
  static std::int64_t encode(Item bits) { return bits < 0 ? bits ^ INT64_MAX : bits; }
  static Item decode(std::int64_t order) { return encode(order); }
};

/// Those that are one digit long.
struct TinyStringOrder {
  using Item = String;

  static bool suits(const String& text) { return text.size_and_flags >> 56 <= kBytesPerDigit; }
  static std::int64_t encode(const String& text) {
    return static_cast<std::int64_t>(string_digit(text, 0) ^ kSignBit);
  }
  static String decode(std::int64_t order) {
    return inline_string(std::byteswap((order ^ kSignBit) >> 8 << 8), order & 0xff);
  }
};

/// Puts Entries in the order of the keys at their positions.
class KeySorter {
 public:
  KeySorter(const Type* type, const Word* keys, bool ascending, Entry* spare)
      : type_(type), keys_(keys), ascending_(ascending), spare_(spare) {}

  /// The entries' keys agree before leaf number `leaf`, and in the first `depth` bytes of that.
  void sort(std::span<Entry> entries, std::size_t leaf = 0, std::size_t depth = 0) const {
    if (entries.size() < 2 || leaf == type_->leaves.size()) return;
    const auto [leaf_type, offset, descending] = type_->leaves[leaf];
    if (leaf_type->kind == Kind::kList || depth > kDeepest) return sort_by_comparing(entries);
    const std::int64_t flip = descending == ascending_ ? -1 : 0;
    for (Entry& entry : entries) entry.order = order_word(leaf_type, key_of(entry) + offset, depth) ^ flip;
    sort_in_place(entries.data(), spare_, entries.size());

    const bool is_string = leaf_type->kind == Kind::kString;
    if (!is_string && leaf + 1 == type_->leaves.size()) return;
    for (std::size_t start = 0, end = 0; start < entries.size(); start = end) {
      while (end < entries.size() && entries[end].order == entries[start].order) ++end;
      const bool goes_on =
          is_string && static_cast<std::uint8_t>(entries[start].order ^ flip) > kBytesPerDigit;
      sort(entries.subspan(start, end - start), goes_on ? leaf : leaf + 1,
           goes_on ? depth + kBytesPerDigit : 0);
    }
  }

 private:
  static constexpr std::size_t kDeepest = 16 * kBytesPerDigit;

  const Word* key_of(const Entry& entry) const { return keys_ + entry.position * type_->words; }

  static std::int64_t order_word(const Type* type, const Word* leaf, std::size_t depth) {
    if (type->kind == Kind::kString)
      return static_cast<std::int64_t>(string_digit(as_string(leaf), depth) ^ kSignBit);
    return static_cast<std::int64_t>(type->kind == Kind::kFloat ? float_order(*leaf) ^ kSignBit : *leaf);
  }

  void sort_by_comparing(std::span<Entry> entries) const {
    std::sort(entries.begin(), entries.end(), [this](const Entry& left, const Entry& right) {
      const int order = compare(type_, key_of(left), key_of(right));
      return order == 0 ? left.position < right.position : (order < 0) == ascending_;
    });
  }

  const Type* type_;
  const Word* keys_;
  bool ascending_;
  Entry* spare_;
};

List sorted_numbers(const Type* item, const List& items) {
  const List result = make_list(item, items.length());
  Scratch<std::int64_t> spare(items.length());
  sort_into(static_cast<const std::int64_t*>(items.data), static_cast<std::int64_t*>(result.data),
            spare.data(), items.length());
  return result;
}

template <typename Order>
List sorted_as_words(const Type* item, const List& list) {
  const std::span items(static_cast<const Order::Item*>(list.data), list.length());
  if (!std::ranges::all_of(items, Order::suits)) return sorted_by_keys(item, list, item, list, true);
  const List result = make_list(item, list.length());
  Scratch<std::int64_t> words(items.size());
  std::ranges::transform(items, words.data(), Order::encode);
  // The sorted words wait in the result, whose items may be wider, and so are written from the end.
  auto* const ordered = static_cast<std::int64_t*>(result.data);
  sort_into(words.data(), ordered, words.data(), items.size());
  for (std::size_t i = items.size(); i-- > 0;) {
    const typename Order::Item decoded = Order::decode(ordered[i]);
    std::memcpy(ordered + i * item->words, &decoded, sizeof decoded);
  }
  return result;
}

}  // namespace

List sorted(const Type* item, const List& items) {
  if (item->leaves.size() != 1 || item->leaves[0].descending)
    return sorted_by_keys(item, items, item, items, true);
  switch (item->leaves[0].type->kind) {
    case Kind::kFloat:
      return sorted_as_words<FloatOrder>(item, items);
    case Kind::kString:
      return sorted_as_words<TinyStringOrder>(item, items);
    case Kind::kList:
      return sorted_by_keys(item, items, item, items, true);
    default:
      return sorted_numbers(item, items);
  }
}

List sorted_by_keys(const Type* item, const List& items, const Type* key, const List& keys, bool ascending) {
  const auto count = static_cast<std::size_t>(items.length());
  Scratch<Entry> room(count);
  Scratch<Entry> spare(count);
  const std::span entries(room.data(), count);
  for (std::size_t i = 0; i < count; ++i) entries[i].position = i;
  KeySorter(key, keys.items(), ascending, spare.data()).sort(entries);

  const List result = make_list(item, items.length());
  const std::size_t words = item->words;
  Word* out = result.items();
  for (const Entry& entry : entries) out = copy_few_words(items.items() + entry.position * words, words, out);
  retain(item, result.items(), count);
  return result;
}

}  // namespace pipec::rt
