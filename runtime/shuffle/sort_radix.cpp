#include "runtime/shuffle/sort_radix.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace pipec::rt {
namespace {

using State = KeyOrder::Place::State;

constexpr int kNumberBits = 32;
constexpr int kWidestPass = 11;
constexpr int kMostPasses = 3;
constexpr std::size_t kFewItems = 48;
/// With this many more bits than it takes to tell the rows apart, few of them tie.
constexpr int kSpareBits = 7;

/// Sorts by `bits` bits above the row number, and gives whichever array then has the items.
template <int kPasses>
Word* radix_passes(Word* items, Word* spare, std::size_t count, int bits) {
  const int width = (bits + kPasses - 1) / kPasses;
  const Word mask = (Word{1} << width) - 1;
  std::array<std::array<std::uint32_t, 1 << kWidestPass>, kPasses> starts;
  for (auto& pass : starts) std::fill_n(pass.begin(), mask + 1, 0);
  for (std::size_t i = 0; i < count; ++i) {
    for (int pass = 0; pass < kPasses; ++pass)
      ++starts[pass][items[i] >> (kNumberBits + pass * width) & mask];
  }
  for (int pass = 0; pass < kPasses; ++pass) {
    std::uint32_t* start = starts[pass].data();
    std::exclusive_scan(start, start + mask + 1, start, 0U);
    const int shift = kNumberBits + pass * width;
    for (std::size_t i = 0; i < count; ++i) spare[start[items[i] >> shift & mask]++] = items[i];
    std::swap(items, spare);
  }
  return items;
}

/// A pass has no more bins than about twice the items.
int pass_width(std::size_t count) {
  return std::min(std::bit_width(count), kWidestPass);
}

Word* sort_items(Word* items, Word* spare, std::size_t count, int bits) {
  if (count <= kFewItems) {
    std::sort(items, items + count);
    return items;
  }
  if (bits <= pass_width(count)) return radix_passes<1>(items, spare, count, bits);
  if (bits <= 2 * pass_width(count)) return radix_passes<2>(items, spare, count, bits);
  return radix_passes<kMostPasses>(items, spare, count, bits);
}

int bits_worth_sorting(std::size_t count) {
  if (count <= kFewItems) return kNumberBits;
  const int width = pass_width(count);
  const int passes = std::bit_width(count) + kSpareBits <= 2 * width ? 2 : kMostPasses;
  return std::min(passes * width, kNumberBits);
}

}  // namespace

std::span<const std::uint32_t> RadixSorter::sort(const RowArray& rows) {
  const std::size_t count = rows.size();
  if (numbers_.size() < count * sizeof(std::uint32_t)) {
    const std::size_t room = count + count / 4;
    numbers_ = Buffer(room * sizeof(std::uint32_t));
    items_ = Buffer(room * sizeof(Word));
    spare_items_ = Buffer(room * sizeof(Word));
  }
  const std::span numbers(numbers_.data<std::uint32_t>(), count);
  std::iota(numbers.begin(), numbers.end(), 0);

  if (!order_.is_sorted(rows.rows(), rows.type()->words))
    unsorted_.push_back({0, static_cast<std::uint32_t>(count), order_.first()});
  while (!unsorted_.empty()) {
    const Ties ties = unsorted_.back();
    unsorted_.pop_back();
    if (ties.place.state == State::kDigit) {
      refine(rows, ties);
    } else if (ties.place.state == State::kMustCompare) {
      std::ranges::stable_sort(numbers.subspan(ties.first, ties.count), [&](auto left, auto right) {
        return order_.compare(rows.row(left), rows.row(right)) < 0;
      });
    }
  }
  return numbers;
}

void RadixSorter::refine(const RowArray& rows, Ties ties) {
  const std::size_t count = ties.count;
  std::uint32_t* numbers = numbers_.data<std::uint32_t>() + ties.first;
  Word* items = items_.data<Word>();
  // One pass skips a shared prefix of any length. In sorted rows, the last differs most from the first.
  std::size_t shared = SIZE_MAX;
  for (std::size_t i = count - 1; i > 0 && shared > ties.place.byte; --i) {
    shared = order_.shared_bytes(ties.place, rows.row(numbers[0]), rows.row(numbers[i]), shared);
  }
  ties.place.byte = shared;
  order_.digits(ties.place, {rows.row(0), count}, rows.type()->words, numbers, items);

  Word least = items[0];
  Word greatest = items[0];
  for (std::size_t i = 1; i < count; ++i) {
    least = std::min(least, items[i]);
    greatest = std::max(greatest, items[i]);
  }
  if (least == greatest) {
    unsorted_.push_back({ties.first, ties.count, order_.after(ties.place, least)});
    return;
  }
  const int differing_bits = std::bit_width(greatest - least);
  const int bits = std::min(differing_bits, bits_worth_sorting(count));
  const int dropped_bits = differing_bits - bits;
  for (std::size_t i = 0; i < count; ++i)
    items[i] = (items[i] - least) >> dropped_bits << kNumberBits | numbers[i];
  if (!std::is_sorted(items, items + count))
    items = sort_items(items, spare_items_.data<Word>(), count, bits);
  for (std::size_t i = 0; i < count; ++i) numbers[i] = static_cast<std::uint32_t>(items[i]);

  // Rows that tie on a part of the digit must see it again; on all of it, they go on to the next.
  const auto place_after = [&](Word prefix) {
    return dropped_bits > 0 ? ties.place : order_.after(ties.place, least + prefix);
  };
  const bool is_last_digit = dropped_bits == 0 && order_.is_last(ties.place);
  for (std::uint32_t end = 1; end < count && !is_last_digit; ++end) {
    const Word prefix = items[end - 1] >> kNumberBits;
    if (items[end] >> kNumberBits != prefix) continue;
    const std::uint32_t first = end - 1;
    while (end < count && items[end] >> kNumberBits == prefix) ++end;
    unsorted_.push_back({ties.first + first, end - first, place_after(prefix)});
  }
}

}  // namespace pipec::rt
