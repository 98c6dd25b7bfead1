#include "runtime/values/regex/character_set.h"

#include <algorithm>

namespace pipec::rt::regex {

void ByteSet::add(char byte) {
  if ((byte & 0x80) != 0) {
    past_ascii = true;
  } else {
    rows[byte & 15] |= 1 << (byte >> 4);
  }
}

void ByteSet::add(const ByteSet& other) {
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] |= other.rows[i];
  past_ascii |= other.past_ascii;
}

void ByteSet::remove(const ByteSet& other) {
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] &= ~other.rows[i];
  past_ascii &= !other.past_ascii;
}

bool ByteSet::overlaps(const ByteSet& other) const {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if ((rows[i] & other.rows[i]) != 0) return true;
  }
  return past_ascii && other.past_ascii;
}

void CharacterSet::add(char32_t low, char32_t high) {
  const auto first = std::partition_point(ranges_.begin(), ranges_.end(),
                                          [&](auto range) { return range.second + 1 < low; });
  auto last = first;
  for (; last != ranges_.end() && last->first <= high + 1; ++last) {
    low = std::min(low, last->first);
    high = std::max(high, last->second);
  }
  ranges_.insert(ranges_.erase(first, last), {low, high});
}

void CharacterSet::add(const CharacterSet& other) {
  for (const auto& [low, high] : other.ranges_) add(low, high);
}

void CharacterSet::negate() {
  std::vector<std::pair<char32_t, char32_t>> gaps;
  char32_t next = 0;
  for (const auto& [low, high] : ranges_) {
    if (low > next) gaps.emplace_back(next, low - 1);
    next = high + 1;
  }
  if (next <= kLast) gaps.emplace_back(next, kLast);
  ranges_ = std::move(gaps);
}

bool CharacterSet::fold_case() {
  constexpr char32_t kKelvinSign = 0x212a;
  constexpr char32_t kLongS = 0x17f;
  if (first_bytes().past_ascii) return false;
  for (char32_t lower = 'a'; lower <= 'z'; ++lower) {
    const char32_t upper = lower ^ 0x20;
    if (!contains(lower) && !contains(upper)) continue;
    add(lower, lower);
    add(upper, upper);
    if (lower == 'k') add(kKelvinSign, kKelvinSign);
    if (lower == 's') add(kLongS, kLongS);
  }
  return true;
}

bool CharacterSet::contains(char32_t code_point) const {
  const auto range = std::partition_point(ranges_.begin(), ranges_.end(),
                                          [&](auto range) { return range.second < code_point; });
  return range != ranges_.end() && range->first <= code_point;
}

bool CharacterSet::contains_all_past_ascii() const {
  return !ranges_.empty() && ranges_.back().first <= 0x80 && ranges_.back().second == kLast;
}

ByteSet CharacterSet::first_bytes() const {
  ByteSet bytes{.past_ascii = !ranges_.empty() && ranges_.back().second >= 0x80};
  for (const auto& [low, high] : ranges_) {
    for (char32_t member = low; member <= high && member < 0x80; ++member)
      bytes.add(static_cast<char>(member));
  }
  return bytes;
}

}  // namespace pipec::rt::regex
