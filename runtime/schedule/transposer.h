// Turning rows into columns and back.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/abi/rows.h"

namespace pipec::rt {

/// No ColumnBatch is longer.
inline constexpr std::size_t kMostColumnRows = 4096;

/// Stands for an unused leaf in a ColumnBatch.
const Word* zero_column();

/// The leaves of a ColumnBatch from one of its rows on.
std::vector<const Word*> leaves_from(const Type* type, const Word* const* leaves, std::size_t row);

/// Copies only the leaves that are used, and those only where they must move. One Transposer works in one
/// direction.
class Transposer {
 public:
  /// The Demand must outlive it.
  Transposer(const Type* type, const Demand& demand) : type_(type), demand_(demand) {}

  bool push_as_rows(ColumnBatch batch, RowSink& sink);
  bool push_as_columns(Batch batch, RowSink& sink);

 private:
  Word* room_for(std::size_t rows);

  const Type* type_;
  const Demand& demand_;
  std::vector<Word> words_;
  std::vector<const Word*> leaves_;
};

}  // namespace pipec::rt
