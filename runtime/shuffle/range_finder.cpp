#include "runtime/shuffle/range_finder.h"

#include <algorithm>
#include <array>
#include <bit>

namespace pipec::rt {

using State = KeyOrder::Place::State;

RangeFinder::RangeFinder(const KeyOrder& order, std::span<const Word* const> splitters)
    : order_(order), splitters_(order.key()) {
  for (const Word* splitter : splitters) splitters_.push({splitter, 1});
  if (splitters.empty() || order.first().state != State::kDigit) return;
  build_trie();
  build_directory();
}

void RangeFinder::build_trie() {
  struct Unbuilt {
    KeyOrder::Place place;
    std::uint32_t first;
    std::uint32_t end;
  };
  KeyOrder::Place root = order_.first();
  root.byte = order_.shared_bytes(root, splitters_.row(0), splitters_.row(splitters_.size() - 1));
  std::vector<Unbuilt> queue = {{root, 0, static_cast<std::uint32_t>(splitters_.size())}};
  while (branches_.size() < queue.size()) {
    const auto [place, first, end] = queue[branches_.size()];
    Branch& branch = branches_.emplace_back(place);
    for (std::uint32_t next = first; next < end;) {
      const std::uint32_t start = next;
      const Word digit = order_.digit(place, splitters_.row(start));
      while (next < end && order_.digit(place, splitters_.row(next)) == digit) ++next;

      const KeyOrder::Place deeper = order_.after(place, digit);
      const bool branches = deeper.state == State::kDigit && next - start > 1;
      branch.digits.push_back(digit);
      branch.groups.push_back({start, branches ? static_cast<std::uint32_t>(queue.size()) : kNoChild,
                               deeper.state == State::kAllEqual});
      if (branches) queue.push_back({deeper, start, next});
    }
    branch.groups.push_back({end});
  }
}

void RangeFinder::build_directory() {
  const std::vector<Word>& digits = branches_.front().digits;
  const int directory_bits = std::min(std::bit_width(digits.size()) + 2, 13);
  directory_shift_ = std::max(std::bit_width(digits.back() - digits.front()) - directory_bits, 0);
  directory_.resize((std::size_t{1} << directory_bits) + 1);
  for (const Word digit : digits) ++directory_[((digit - digits.front()) >> directory_shift_) + 1];
  search_span_ = std::bit_ceil(std::ranges::max(directory_) + 1);
  for (std::size_t i = 1; i < directory_.size(); ++i) directory_[i] += directory_[i - 1];

  padded_digits_ = digits;
  padded_digits_.resize(digits.size() + search_span_, ~Word{0});
}

void RangeFinder::find(Batch rows, std::size_t row_words, std::uint32_t* ranges) const {
  if (branches_.empty()) {
    std::fill_n(ranges, rows.count, splitters_.size());
    return;
  }
  const Branch& root = branches_.front();
  std::array<Word, kBatchRows> digits;
  order_.digits(root.place, rows, row_words, nullptr, digits.data());

  for (std::size_t i = rows.count; i % kLanes != 0; ++i) digits[i] = 0;

  const Word greatest = root.digits.back();
  const Word* sorted = padded_digits_.data();
  const bool is_last = order_.is_last(root.place);
  for (std::size_t first = 0; first < rows.count; first += kLanes) {
    const std::array<std::size_t, kLanes> groups = search_root(&digits[first]);
    for (std::size_t i = first; i < std::min(first + kLanes, rows.count); ++i) {
      const std::size_t group = groups[i - first];
      const std::uint32_t ties = std::min(sorted[group], greatest) == digits[i] ? 1 : 0;
      ranges[i] = is_last     ? 2 * group + ties
                  : ties != 0 ? descend(rows.rows + i * row_words, group)
                              : 2 * root.groups[group].first_splitter;
    }
  }
  if (root.place.byte > 0) place_outsiders(rows, row_words, ranges);
}

/// Mends the ranges of rows that lack the prefix which all splitters share, and so lie before or after them.
void RangeFinder::place_outsiders(Batch rows, std::size_t row_words, std::uint32_t* ranges) const {
  const std::size_t prefix = branches_.front().place.byte;
  const Word* splitter = splitters_.row(0);
  for (std::size_t i = 0; i < rows.count; ++i) {
    const Word* row = rows.rows + i * row_words;
    if (order_.shared_bytes({}, row, splitter, prefix) == prefix) continue;
    ranges[i] = order_.compare(row, splitter) < 0 ? 0 : range_count() - 1;
  }
}

/// The lanes take each step together, so that their loads overlap and nothing branches.
inline std::array<std::size_t, RangeFinder::kLanes> RangeFinder::search_root(const Word* digits) const {
  const Word least = branches_.front().digits.front();
  const Word greatest = branches_.front().digits.back();
  std::array<std::size_t, kLanes> groups;
#pragma unroll
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    groups[lane] =
        directory_[(std::min(std::max(digits[lane], least), greatest) - least) >> directory_shift_];
  }
  for (std::size_t step = search_span_ / 2; step > 0; step /= 2) {
    const Word* probes = padded_digits_.data() + step - 1;
#pragma unroll
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      groups[lane] =
          __builtin_unpredictable(probes[groups[lane]] < digits[lane]) ? groups[lane] + step : groups[lane];
    }
  }
  return groups;
}

/// For a row that ties with a group of the root.
std::uint32_t RangeFinder::descend(const Word* row, std::size_t group) const {
  const Branch* branch = &branches_.front();
  while (branch->groups[group].child != kNoChild) {
    branch = &branches_[branch->groups[group].child];
    const Word digit = order_.digit(branch->place, row);
    const Word* digits = branch->digits.data();
    group = 0;
    for (std::size_t span = branch->digits.size(); span > 1; span -= span / 2) {
      group += __builtin_unpredictable(digits[group + span / 2 - 1] < digit) ? span / 2 : 0;
    }
    if (digits[group] != digit) return 2 * branch->groups[group + (digits[group] < digit)].first_splitter;
  }
  const std::uint32_t first = branch->groups[group].first_splitter;
  if (branch->groups[group].is_whole_key) return 2 * first + 1;
  return search_by_comparing(row, first, branch->groups[group + 1].first_splitter);
}

std::uint32_t RangeFinder::search_by_comparing(const Word* row, std::uint32_t first,
                                               std::uint32_t end) const {
  while (first < end) {
    const std::uint32_t middle = first + (end - first) / 2;
    const int order = order_.compare(row, splitters_.row(middle));
    if (order == 0) return 2 * middle + 1;
    order < 0 ? end = middle : first = middle + 1;
  }
  return 2 * first;
}

}  // namespace pipec::rt
