// The `name=value` folders of a partitioned table, spelt as Hive spells them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "runtime/abi/rows.h"
#include "runtime/io/fs/listing.h"

namespace pipec::rt {

/// Whether a type is a String, a number, a Bool, a Date, a Timestamp or an Option of one.
bool is_simple_type(const Type* type);

/// The name of a folder is these two: "day=" and "2020-01-01". The value is of a simple type.
std::string folder_name_prefix(std::string_view field);
void append_folder_value(std::string& path, const Type* type, const Word* value);

struct NamedFolder {
  std::string name;
  std::optional<std::string> value;
  /// The user wrote it, rather than leaving it to a glob or a folder above.
  bool was_spelt_out;
};

/// The nearest first, and only the nearest of each name.
std::vector<NamedFolder> named_folders_above(const MatchedFile& file);

/// The fields of a record that the folders above one file supply.
class FolderColumns {
 public:
  FolderColumns(const Type* row_type, const MatchedFile& file);
  FolderColumns(const FolderColumns&) = delete;

  bool empty() const { return columns_.empty(); }
  const std::vector<bool>& supplied() const { return supplied_; }

  /// A folder that the user spelt out need not belong to a table, so it gives way to a column of the file.
  void give_way_to(const std::vector<int>& column_of_field);
  /// Whether the folders rule out every row.
  bool fail_a_condition(const Demand& demand) const;
  /// What is left to ask of the file.
  Demand rest_of(Demand demand) const;
  void fill(Word* rows, std::size_t count) const;
  /// Valid until the next call.
  ColumnBatch filled(ColumnBatch batch);

 private:
  struct Column {
    std::size_t field;
    bool was_spelt_out;
    bool has_value;
    std::string padded_text;
  };

  void write_value(const Column& column, Word* value) const;
  bool supplies_leaf(const Column& column, std::size_t leaf) const;

  const Type* row_type_;
  const std::string& path_;
  std::vector<Column> columns_;
  std::vector<bool> supplied_;
  std::vector<std::vector<Word>> repeated_;  // For each leaf that is supplied, its value over and over.
  std::vector<const Word*> leaves_;
};

}  // namespace pipec::rt
