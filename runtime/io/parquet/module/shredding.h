// Taking rows apart into stored columns.
#pragma once

#include <parquet/schema.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/abi/rows.h"
#include "runtime/io/parquet/module/columns.h"

namespace pipec::rt::parquet_io {

/// One leaf of some rows.
struct Cells {
  const Word* first;
  std::size_t stride;

  const Word* operator[](std::size_t row) const { return first + row * stride; }
};

/// What some rows hold for one stored column.
struct Shreds {
  std::size_t entries;
  /// One for each entry, unless the column has no such levels.
  const std::uint32_t* definitions;
  const std::uint32_t* repetitions;
  std::size_t count;
  const Word* values;
  std::size_t stride;
};

/// The way from a row to the values of one stored column.
class Strand {
 public:
  /// Moves by `offset` words, and then enters the Option, List, Map or Set that is there.
  struct Turn {
    const Type* type;
    int offset;
  };

  /// `type` is null for the column of nulls that stands in a group with no fields.
  Strand(std::vector<Turn> turns, int offset, const Type* type)
      : turns_(std::move(turns)), offset_(offset), type_(type) {}

  const Type* type() const { return type_; }
  /// Valid until the next call, and while the rows are.
  Shreds shred(std::span<const Cells> leaf_at_offset, std::size_t first_row, std::size_t rows);

 private:
  void follow(std::size_t turn, const Word* value, std::uint32_t repetition, std::uint32_t lists);
  void follow_items(std::size_t turn, const List& items, std::uint32_t repetition, std::uint32_t lists);
  void add_entry(std::uint32_t definition, std::uint32_t repetition);
  void add_value(const Word* value, bool is_there);
  void make_room(std::size_t entries);

  std::vector<Turn> turns_;
  int offset_;
  const Type* type_;

  std::size_t entries_ = 0;
  std::size_t value_count_ = 0;
  std::vector<std::uint32_t> definitions_;
  std::vector<std::uint32_t> repetitions_;
  std::vector<Word> values_;  // Two words each.
};

struct Shredding {
  std::shared_ptr<parquet::schema::GroupNode> schema;
  std::vector<Strand> strands;  // One for each stored column.
};

Shredding plan_shredding(const Type* row_type);

}  // namespace pipec::rt::parquet_io
