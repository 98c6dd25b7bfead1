#include "runtime/io/csv/csv_format.h"

#include <fmt/format.h>

#include "runtime/io/csv/row_reader.h"
#include "runtime/io/scan/columns.h"
#include "runtime/io/support.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

std::vector<int> match_by_position(FileScan& scan, const CsvLayout& layout) {
  const Type* type = scan.row_type();
  const std::size_t width = layout.columns.size();
  // A file with a column for every field takes none from a folder that merely lies on its path.
  if (type->kind == Kind::kRecord && width >= type->parts.size()) scan.match_columns(type->field_names);

  std::vector<int> column_of_field(type->parts.size(), kNoColumn);
  std::size_t column = 0;
  for (std::size_t field = 0; field < type->parts.size(); ++field) {
    if (scan.folder_fields()[field]) continue;
    if (column < width) {
      column_of_field[field] = static_cast<int>(column++);
    } else if (type->parts[field]->kind != Kind::kOption) {
      scan.fail(
          scan.text().whole().begin + static_cast<std::int64_t>(layout.rows_offset),
          fmt::format("the row has {} column{}, which leaves none for the field `{}` of {}", width,
                      width == 1 ? "" : "s", field_name(type, field), type->name),
          fmt::format("it was read with `separator = {}`", quote_for_message(layout.dialect.separator)));
    }
  }
  return column_of_field;
}

}  // namespace

bool CsvFormat::read(FileScan& scan) const {
  using End = RowReader::End;
  TextFile& file = scan.text();
  const TextRange lines = file.lines_starting_in(scan.begin(), scan.end());
  if (lines.begin == lines.end) return true;
  const CsvLayout layout = find_layout(file, settings_, scan.row_type());
  if (layout.columns.empty()) return true;

  const bool by_name = settings_.header && scan.row_type()->kind == Kind::kRecord;
  RowReader reader(scan, layout, settings_,
                   by_name ? scan.match_columns(layout.columns) : match_by_position(scan, layout));
  RowStarts starts(scan, layout, known_quoting(scan.file().path));
  const std::int64_t first_row = starts.first_row_in(lines);
  TextWindow window(file, {file.is_divisible() ? first_row : lines.begin, lines.end});
  window.skip_to(first_row);
  End end = reader.read_all(window);
  if (end == End::kDone && first_row < lines.end && lines.end < file.whole().end)
    starts.note_row_start(lines.end);
  if (end != End::kWithinQuotes) return end == End::kDone;

  // The last row runs on into the next piece.
  const std::int64_t last_row = window.position_of(window.text().data());
  if (lines.end < file.whole().end) {
    TextWindow rest(file, {last_row, file.whole().end});
    end = reader.read_one(rest);
  }
  if (end == End::kWithinQuotes) scan.fail(last_row, kUnclosedQuote, quote_hint(window.text()));
  return end == End::kDone;
}

bool CsvFormat::row_starts_at(FileScan& scan, std::int64_t line_start) const {
  const CsvLayout layout = find_layout(scan.text(), settings_, scan.row_type());
  return !RowStarts(scan, layout, known_quoting(scan.file().path)).prove_within_quotes(line_start);
}

KnownQuoting& CsvFormat::known_quoting(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  return quoting_of_file_[path];
}

extern "C" void pipe_read_csv(Reference* result, const Type* type, const ReadOptions* options,
                              const CsvOptions* csv, Site site) {
  at_site(site, [&] {
    *result =
        make_file_rdd("csv", type, std::make_unique<CsvFormat>(CsvSettings::from(*csv)), *options, site);
  });
}

}  // namespace pipec::rt
