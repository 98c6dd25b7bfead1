#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/io/arena.h"
#include "runtime/io/parquet/module/columns.h"
#include "runtime/io/parquet/module/conversion.h"

namespace parquet {
class RowGroupMetaData;
}

namespace pipec::rt::parquet_io {

struct OpenFile;

/// What a stored column holds for some rows: an entry for each value, null and empty list.
struct Entries {
  std::vector<Level> definitions;
  std::vector<Level> repetitions;  // Empty outside lists.
  std::vector<Word> values;        // Of the entries that have one.
  std::vector<Misfit> misfits;     // Indexed as those.
};

/// Reads one stored column of one row group. Strings borrow from its page, the dictionary or the arena.
class ChunkReader {
 public:
  /// With no conversion, it reads only levels.
  ChunkReader(const OpenFile& file, const parquet::RowGroupMetaData& group, int column,
              std::optional<Conversion> conversion);
  ~ChunkReader();

  /// How many rows, up to `wanted`, the next read may ask for. Ends the life of the Strings read so far.
  std::size_t prepare(std::size_t wanted);
  /// Whether each of those rows holds just one value, in which case `read_values` must be used.
  bool is_dense() const;

  void read_values(std::size_t rows, const Target& target);
  void read_entries(std::size_t rows, Arena& arena, Entries& entries);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace pipec::rt::parquet_io
