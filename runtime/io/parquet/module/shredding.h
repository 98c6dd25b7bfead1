// Taking rows apart into stored columns.
#pragma once

#include <parquet/schema.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/abi/rows.h"
#include "runtime/io/parquet/module/columns.h"

namespace parquet {
class ColumnWriter;
}

namespace pipec::rt::parquet_io {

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

  void write(Batch rows, std::size_t row_words, parquet::ColumnWriter& writer);

 private:
  void follow(std::size_t turn, const Word* value, Level repetition, Level lists);
  void make_room(std::size_t entries);
  template <typename Stored, typename Convert>
  void write_values(parquet::ColumnWriter& writer, Convert convert);

  std::vector<Turn> turns_;
  int offset_;
  const Type* type_;

  std::size_t entries_ = 0;
  std::size_t value_count_ = 0;
  std::vector<Level> definitions_;
  std::vector<Level> repetitions_;
  std::vector<const Word*> values_;
  std::vector<parquet::ByteArray> stored_;  // The largest of the stored types.
};

struct Shredding {
  std::shared_ptr<parquet::schema::GroupNode> schema;
  std::vector<Strand> strands;  // One for each stored column.
};

Shredding plan_shredding(const Type* row_type);

}  // namespace pipec::rt::parquet_io
