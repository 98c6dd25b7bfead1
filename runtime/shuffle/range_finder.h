#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/memory/row_array.h"
#include "runtime/shuffle/key_order.h"

namespace pipec::rt {

/// Finds the range of keys that a row is in. For n splitters there are 2n + 1 ranges: range 2i + 1 has the
/// keys equal to splitter i, and the even ones have those between. It searches a trie of the splitters'
/// digits, so a long shared prefix is read once a row.
class RangeFinder {
 public:
  /// The splitters are distinct and sorted, and are copied.
  RangeFinder(const KeyOrder& order, std::span<const Word* const> splitters);

  std::uint32_t range_count() const { return static_cast<std::uint32_t>(2 * splitters_.size() + 1); }
  /// For at most kBatchRows rows.
  void find(Batch rows, std::size_t row_words, std::uint32_t* ranges) const;

 private:
  static constexpr std::uint32_t kNoChild = 0;
  static constexpr std::size_t kLanes = 8;

  /// Splitters that tie before `place`, grouped by their digit there.
  struct Branch {
    struct Group {
      std::uint32_t first_splitter;
      std::uint32_t child = kNoChild;
      bool is_whole_key = false;
    };

    KeyOrder::Place place;
    std::vector<Word> digits;
    std::vector<Group> groups;  // One more than the digits, to mark the end.
  };

  void build_trie();
  void build_directory();
  /// For kLanes first digits, the first group of the root that is not below each.
  std::array<std::size_t, kLanes> search_root(const Word* digits) const;
  void place_outsiders(Batch rows, std::size_t row_words, std::uint32_t* ranges) const;
  std::uint32_t descend(const Word* row, std::size_t group) const;
  std::uint32_t search_by_comparing(const Word* row, std::uint32_t first, std::uint32_t end) const;

  KeyOrder order_;
  RowArray splitters_;
  std::vector<Branch> branches_;  // The root is first.

  // The leading bits of a first digit say where among the root's digits to start a short search.
  std::vector<Word> padded_digits_;
  std::vector<std::uint32_t> directory_;
  int directory_shift_ = 0;
  std::uint32_t search_span_ = 1;
};

}  // namespace pipec::rt
