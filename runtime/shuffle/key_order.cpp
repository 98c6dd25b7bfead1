#include "runtime/shuffle/key_order.h"

#include <algorithm>
#include <array>
#include <bit>

#include "runtime/values/string_digits.h"

#include "runtime/values/vector_dispatch.h"

namespace pipec::rt {
namespace {

constexpr Word kSignBit = Word{1} << 63;

Word leaf_digit(const Type* type, const Word* value, std::size_t byte);

Word list_digit(const Type* item, const List& list) {
  if (list.length() == 0) return 0;
  if (item->leaves.empty()) return 1;
  const Type::Leaf& leaf = item->leaves.front();
  const Word digit = leaf_digit(leaf.type, list.items() + leaf.offset, 0);
  return std::max<Word>(leaf.descending ? ~digit : digit, 1);
}

Word leaf_digit(const Type* type, const Word* value, std::size_t byte) {
  switch (type->kind) {
    case Kind::kString:
      return string_digit(as_string(value), byte);
    case Kind::kFloat:
      return float_order(*value);
    case Kind::kList:
      return list_digit(type->parts[0], *reinterpret_cast<const List*>(value));
    default:
      return *value ^ kSignBit;
  }
}

PIPE_VECTORIZED bool falls_anywhere(const Word* digits, std::size_t count) {
  Word falls = 0;
  for (std::size_t i = 1; i < count; ++i) falls |= static_cast<Word>(digits[i - 1] > digits[i]);
  return falls != 0;
}

}  // namespace

KeyOrder::Place KeyOrder::after(Place place, Word digit) const {
  const Type::Leaf& leaf = key_->leaves[place.leaf];
  if (leaf.type->kind == Kind::kList) return {Place::State::kMustCompare};
  const bool goes_on = leaf.type->kind == Kind::kString && ((digit ^ flip(leaf)) & 0xff) > kBytesPerDigit;
  return goes_on ? Place{Place::State::kDigit, place.leaf, place.byte + kBytesPerDigit}
                 : start_of(place.leaf + 1);
}

void KeyOrder::digits(Place place, Batch rows, std::size_t row_words, const std::uint32_t* picks,
                      Word* out) const {
  const Type::Leaf& leaf = key_->leaves[place.leaf];
  const auto write_all = [=, values = rows.rows + leaf.offset, mask = flip(leaf)](auto digit_of) {
    for (std::size_t i = 0; i < rows.count; ++i) {
      out[i] = digit_of(values + (picks != nullptr ? picks[i] : i) * row_words) ^ mask;
    }
  };
  switch (leaf.type->kind) {
    case Kind::kString:
      if (place.byte == 0)
        return write_all([](const Word* value) { return string_digit(as_string(value), 0); });
      return write_all([&](const Word* value) { return string_digit(as_string(value), place.byte); });
    case Kind::kFloat:
      return write_all([](const Word* value) { return float_order(*value); });
    case Kind::kList:
      return write_all([&](const Word* value) { return leaf_digit(leaf.type, value, 0); });
    default:
      return write_all([](const Word* value) { return *value ^ kSignBit; });
  }
}

void KeyOrder::first_digits(Batch rows, std::size_t row_words, Word* out) const {
  if (key_->leaves.empty()) {
    std::fill_n(out, rows.count, 0);
  } else {
    digits(first(), rows, row_words, nullptr, out);
  }
}

bool KeyOrder::is_sorted(Batch rows, std::size_t row_words) const {
  if (key_->leaves.empty()) return true;
  // Digits settle most pairs of numbers, but few of Strings, whose neighbours share their start.
  constexpr std::size_t kStep = 128;
  const Type::Leaf& leaf = key_->leaves.front();
  const bool compares_all = leaf.type->is_reference();
  const bool ties_are_equal = is_last(first());
  std::array<Word, kStep + 1> leading = {};
  for (std::size_t done = 0; done + 1 < rows.count; done += kStep) {
    const Batch part = {rows.rows + done * row_words, std::min(kStep + 1, rows.count - done)};
    if (!compares_all) digits(first(), part, row_words, nullptr, leading.data());
    if (falls_anywhere(leading.data(), part.count)) return false;
    for (std::size_t i = 1; i < part.count && !ties_are_equal; ++i) {
      if (leading[i - 1] < leading[i]) continue;
      if (compare(part.rows + (i - 1) * row_words, part.rows + i * row_words) > 0) return false;
    }
  }
  return true;
}

Word KeyOrder::digit(Place place, const Word* row) const {
  const Type::Leaf& leaf = key_->leaves[place.leaf];
  return leaf_digit(leaf.type, row + leaf.offset, place.byte) ^ flip(leaf);
}

}  // namespace pipec::rt
