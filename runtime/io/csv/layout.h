// Finding a CSV file's separator and header from its start.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/io/csv/conventions.h"
#include "runtime/io/csv/settings.h"
#include "runtime/io/text/text_file.h"

namespace pipec::rt {

struct CsvLayout {
  Dialect dialect;
  /// The fields of the header, or else of the first row. Empty if the file has no rows at all.
  std::vector<std::string> columns;
  /// The start of the file, and where in it the rows after the header begin.
  std::string head;
  bool head_is_all = true;
  std::size_t rows_offset = 0;

  Sample sample(std::vector<Kind> kinds) const {
    return {std::string_view(head).substr(rows_offset), head_is_all, std::move(kinds)};
  }
};

/// `row_type` helps to tell the header from titles, and one separator from another. It may be null.
CsvLayout find_layout(TextFile& file, const CsvSettings& settings, const Type* row_type);

/// Fails if a file that starts so is a workbook or the like.
void refuse_other_formats(std::string_view head, const std::string& path);

// Faults that may lie in the header as well as in any row.
inline constexpr std::string_view kUnclosedQuote = "a quote in this row is never closed";
/// For text whose quotes are wrong.
std::string_view quote_hint(std::string_view text);
inline constexpr std::string_view kNotUtf8 = "the text is not UTF-8";
inline constexpr std::string_view kEncodingHint = R"(name its encoding, as in `encoding = "windows-1252"`)";

}  // namespace pipec::rt
