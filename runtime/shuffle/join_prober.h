#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/shuffle/group_table.h"

namespace pipec::rt {

// The sides of a join, and of its piles.
inline constexpr int kLeftSide = 0;
inline constexpr int kRightSide = 1;

/// Which rows a join gives.
struct JoinShape {
  const Type* key;
  const Type* values[2];
  bool keeps[2];       // Whether a side's unmatched rows are given.
  bool gives_matches;  // If not, it is an anti join.

  /// A side is an Option where the other side's unmatched rows stand beside matched ones.
  bool is_optional(int side) const { return gives_matches && keeps[1 - side]; }
};

/// Takes the rows of one side, looks them up in a table of the other, and pushes the joined rows on: in the
/// order of the rows that it takes, and for each in the order of its matches.
class JoinProber final : public RowSink {
 public:
  JoinProber(const JoinShape& shape, const Type* output, const Demand& demand, RowSink& sink);

  void start(const GroupTable& table, int built_side);
  bool push(Batch batch) override;
  /// Pushes the table's unmatched rows, if they are kept. Gives false if the sink stopped.
  bool finish();

 private:
  /// Where a part of each pending row is to be copied from, and where it goes.
  struct Column {
    std::size_t offset = 0;
    std::size_t words = 0;  // 0 if nobody reads it.
    bool has_flag = false;  // An Option's, just before `offset`.
    std::vector<const Word*> sources = std::vector<const Word*>(kBatchRows);
  };

  bool probe(KeyedRows rows);
  void pair_unique(KeyedRows rows, const KeyId* ids);
  bool pair_all(const Word* key, const Word* probe_value, const List& matches);
  bool flush();
  Column& built() { return values_[built_side_]; }
  Column& probed() { return values_[1 - built_side_]; }

  const JoinShape& shape_;
  RowSink& sink_;
  const GroupTable* table_ = nullptr;
  int built_side_ = kRightSide;
  std::vector<std::uint8_t> matched_;  // By id, if the table's unmatched rows are kept.
  std::vector<KeyId> ids_ = std::vector<KeyId>(kBatchRows);
  std::vector<Word> absent_;  // The source of a missing value.
  Column key_;
  Column values_[2];
  std::size_t pending_ = 0;
  std::size_t row_words_;
  std::vector<Word> rows_;
};

}  // namespace pipec::rt
