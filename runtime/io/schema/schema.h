// Finding the record that fits a file, for `pipec schema`.
#pragma once

#include <string>
#include <vector>

#include "runtime/abi/type.h"
#include "runtime/io/text/text_file.h"

namespace pipec::rt {

struct Schema {
  /// A record whose fields are named as the file names them.
  const Type* row;
  std::string reader;                // "csv"
  std::vector<std::string> options;  // `header = false`
  std::vector<std::string> remarks;  // Whole sentences.
};

/// For the largest file that a source would read, with the columns of its `name=value` folders.
Schema infer_schema(const std::string& path);

Schema infer_csv_schema(const FileInfo& file, InputFile& input);
Schema infer_json_schema(TextFile& text);
Schema infer_parquet_schema(const FileInfo& file, InputFile& input);

}  // namespace pipec::rt
