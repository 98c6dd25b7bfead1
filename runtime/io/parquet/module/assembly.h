// Turning stored columns into the leaves of rows. A column without nulls or lists is decoded straight into
// its leaf.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/io/parquet/module/chunk_reader.h"
#include "runtime/io/scan/file_scan.h"

namespace pipec::rt::parquet_io {

/// A stored column that is read.
struct Leaf {
  const Column* column;
  std::optional<Conversion> conversion;  // Nothing if only its levels are needed.
  int offset_in_row = -1;                // In words, if it is in no list.
  bool is_within_option = false;
  std::optional<ChunkReader> reader;
  Entries entries;
};

class Assembler {
 public:
  /// Fails if a column that the scan uses cannot fit its field.
  Assembler(FileScan& scan, const Column& root);

  const std::deque<Leaf>& leaves() const { return leaves_; }

  void start(const OpenFile& file, const parquet::RowGroupMetaData& group);
  /// From 1 to `most` rows, valid until the next call.
  ColumnBatch next(std::size_t most);
  /// Why some of those are bad, by their index.
  const std::map<std::size_t, std::string>& faults() const { return faults_; }

 private:
  /// Where a part lies. Its slots are the rows or, within a list, the items of the innermost one.
  struct Place {
    int offset = 0;            // Within a slot, in words.
    Level slot_defined = 0;    // The definition level from which an entry has a slot,
    Level parent_defined = 0;  // and from which what holds the part is not null.
    bool is_within_option = false;
  };

  struct Part {
    const Column* column;
    const Type* type;  // Without its Option.
    Place place;       // Of that type's words, which follow the flag.
    bool is_option;
    Leaf* guide = nullptr;  // Its levels tell where the part is null, and how long its lists are.
    std::vector<Part> parts;
    mutable std::vector<std::size_t> starts;  // Scratch space for its lists.
  };

  Part plan(const Type* type, std::string_view used, const Column& column, Place place);
  std::vector<Part> plan_fields(const Type* type, std::string_view used, const Column& group,
                                const std::vector<int>& columns, Place place);
  std::vector<int> match_fields(const Type* type, const Column& group) const;
  [[noreturn]] void fail_mismatch(const Type* type, const Column& column) const;

  /// One leaf of some slots.
  struct Cells {
    Word* first;
    std::size_t stride;
  };

  /// The items of lists lie side by side, and rows leaf by leaf.
  struct Slots {
    Word* words;
    std::size_t count;
    std::size_t item_words;   // Zero for rows.
    std::size_t column_rows;  // Zero for items.

    Cells leaf(std::size_t offset, std::size_t leaf_words) const {
      return column_rows == 0 ? Cells{words + offset, item_words}
                              : Cells{words + offset * column_rows, leaf_words};
    }
  };

  void fill(const Part& part, const Slots& slots);
  void mark_present(const Part& part, const Slots& slots);
  void fill_values(const Part& part, const Slots& slots);
  void fill_lists(const Part& part, const Slots& slots);
  void note_fault(const Part& part, std::size_t row, std::string_view value);

  const std::string& path_;
  const std::size_t batch_rows_;
  std::deque<Leaf> leaves_;
  std::vector<Part> parts_;
  std::vector<Word> words_;
  std::vector<const Word*> row_leaves_;
  Arena arena_;
  std::map<std::size_t, std::string> faults_;
};

}  // namespace pipec::rt::parquet_io
