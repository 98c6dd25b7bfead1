#include "runtime/io/schema/schema.h"

#include <algorithm>

#include "runtime/io/fs/paths.h"
#include "runtime/io/scan/columns.h"
#include "runtime/io/scan/folder_columns.h"
#include "runtime/io/scan/survey.h"
#include "runtime/io/schema/column_guess.h"
#include "runtime/io/text/text_window.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

Schema infer_for_file(const SourceFile& file) {
  const std::unique_ptr<InputFile> input = open_source_file(file);
  TextFile text(file, *input, "");
  const std::string head = text.head(kSampleBytes);
  std::string_view name = file.path;
  if (compression_of(name) != Compression::kNone) name = name.substr(0, name.rfind('.'));

  if (has_extension(name, ".parquet") || head.starts_with("PAR1\x15"))
    return infer_parquet_schema(file, *input);
  const std::string_view start = trim_spaces(head);
  const bool looks_like_json = start.starts_with("{\"") || start.starts_with("{ ") ||
                               start.starts_with("{\n") ||
                               (start.starts_with('[') && trim_spaces(start.substr(1)).starts_with('{'));
  const bool is_json = has_extension(name, ".json") || has_extension(name, ".jsonl") ||
                       has_extension(name, ".ndjson") || (looks_like_json && !has_extension(name, ".csv"));
  return is_json ? infer_json_schema(text) : infer_csv_schema(file, *input);
}

const Type* with_folder_columns(const Type* row, const std::vector<SourceFile>& files) {
  const Dialect dialect;
  Conventions conventions(dialect, {}, '.');
  CellReader reader(conventions, "%Y-%m-%d");
  std::vector<std::string> names = row->field_names;
  std::vector<const Type*> types = row->parts;
  std::vector<NamedFolder> folders = named_folders_above(files[0]);
  std::ranges::reverse(folders);
  for (const NamedFolder& folder : folders) {
    if (folder.was_spelt_out || std::ranges::contains(names, loose_name(folder.name), loose_name)) continue;
    ColumnGuess guess;
    for (const SourceFile& file : files) {
      for (const NamedFolder& other : named_folders_above(file)) {
        if (other.name == folder.name) guess.add(other.value.value_or(""), reader);
      }
    }
    names.push_back(folder.name);
    types.push_back(guess.type());
  }
  return Type::record(row->name, std::move(names), std::move(types));
}

}  // namespace

Schema infer_schema(const std::string& path) {
  const std::vector<SourceFile> files = find_source_files(path);
  if (files.empty()) throw JobError(path + " holds no files");
  try {
    // The parts of a saved folder may be empty.
    Schema schema = infer_for_file(*std::ranges::max_element(files, {}, &SourceFile::size));
    if (schema.row->kind == Kind::kRecord) schema.row = with_folder_columns(schema.row, files);
    return schema;
  } catch (const RowTooLong&) {
    throw JobError(path + " has a row that is too long to read");
  }
}

}  // namespace pipec::rt
