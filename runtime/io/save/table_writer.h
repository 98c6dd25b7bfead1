// Saving with `partitionBy`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/io/arena.h"
#include "runtime/io/numbering.h"
#include "runtime/io/save/part_file.h"
#include "runtime/memory/runs.h"

namespace pipec::rt {

/// Which fields of a record name its folder, and which are stored in the file.
class TableLayout {
 public:
  TableLayout(const Type* row_type, const std::vector<std::string>& partition_by);

  const Type* row_type() const { return row_type_; }
  const Type* stored_type() const { return stored_type_; }

  std::string folder_of_row(const Word* row) const;
  Word hash_of_folder(const Word* row) const;
  bool share_folder(const Word* row, const Word* other) const;
  /// A copy of as much of the row as `share_folder` looks at.
  const Word* keep_folder(const Word* row, Arena& arena) const;
  void append_stored(std::vector<Word>& rows, const Word* row) const;

 private:
  const Type* row_type_;
  const Type* stored_type_;
  std::vector<std::size_t> folder_fields_;
  std::vector<Type::Leaf> key_leaves_;
  std::vector<int> stored_words_;
};

/// Writes the rows of one partition to a part in each of their folders. Only a few parts are open at once:
/// the rows of other folders are set aside in pages, which can spill, and are written afterwards.
class TableWriter final : public RowSink {
 public:
  TableWriter(const TableLayout& layout, const PartSettings& settings, std::string part_name);

  bool push(Batch batch) override;
  /// Adds the paths of the parts, relative to the table.
  void finish(std::vector<std::string>& parts);

 private:
  struct OpenPart {
    std::string path;
    std::unique_ptr<PartFile> file;
    std::vector<Word> rows;
  };

  std::uint32_t folder_number(const Word* row);
  void add_folder(const Word* row);

  const TableLayout& layout_;
  const PartSettings& settings_;
  std::string part_name_;
  Numbering folders_;
  std::vector<const Word*> row_of_folder_;
  Arena arena_;
  std::vector<OpenPart> open_parts_;
  std::unique_ptr<RunsWriter> set_aside_;
};

}  // namespace pipec::rt
