// A Parquet schema as a tree of values, lists and groups, with the format's older spellings of lists undone.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace parquet {
class ColumnDescriptor;
class SchemaDescriptor;
}  // namespace parquet

namespace pipec::rt::parquet_io {

using Level = std::int16_t;

/// Names the one column of rows that have no fields, and the one field of the group that an Option of an
/// Option is.
inline constexpr const char* kValueColumn = "value";

struct Column {
  enum class Shape : std::uint8_t { kValue, kGroup, kList };

  Shape shape = Shape::kGroup;
  std::string name;
  std::string path;     // As a message names it: `items.cents`.
  bool is_map = false;  // A list of groups of a key and a value.
  bool is_nullable = false;
  Level defined = 0;   // The definition level from which it is not null. A list has items from the next.
  Level repeated = 0;  // How many lists lie around it.
  std::vector<Column> parts;
  int first_leaf = -1;                                // The index of the first stored column at or under it.
  const parquet::ColumnDescriptor* stored = nullptr;  // That column.

  std::vector<std::string> part_names() const;
  /// What it holds: "lists", "DOUBLE values".
  std::string describe() const;
};

/// The group of all columns.
Column columns_of(const parquet::SchemaDescriptor& schema);

}  // namespace pipec::rt::parquet_io
