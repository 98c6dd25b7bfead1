// The table that `show` prints.
#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <string>
#include <vector>

#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// A longer cell is cut and ends in an ellipsis.
constexpr int kWidestCell = 80;

struct Cell {
  std::string text;
  int width = 0;  // In a terminal's columns.
};

std::string escape(std::int32_t code) {
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  return fmt::format("\\u{{{:x}}}", code);
}

/// Takes the first character off `text`, in a form that cannot break the table or command the terminal.
Cell take_character(std::string_view& text) {
  std::int32_t code = 0;
  const auto size =
      utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &code);
  const std::string_view bytes = text.substr(0, std::max<std::ptrdiff_t>(size, 1));
  text.remove_prefix(bytes.size());
  if (size < 0) return {"\uFFFD", 1};
  if (utf8proc_category(code) != UTF8PROC_CATEGORY_CC) return {std::string(bytes), utf8proc_charwidth(code)};
  const std::string escaped = escape(code);
  return {escaped, static_cast<int>(escaped.size())};
}

Cell make_cell(std::string_view text) {
  Cell cell;
  while (!text.empty()) {
    const Cell next = take_character(text);
    if (cell.width + next.width + (text.empty() ? 0 : 1) > kWidestCell)
      return {cell.text + "…", cell.width + 1};
    cell.text += next.text;
    cell.width += next.width;
  }
  return cell;
}

struct Column {
  Column(std::string_view heading, const Type* type, int offset) : type(type), offset(offset) {
    add(heading);
  }

  void add(std::string_view text) { width = std::max(width, cells.emplace_back(make_cell(text)).width); }

  std::string padded(std::size_t row) const {
    const std::string padding(width - cells[row].width, ' ');
    const Kind kind = type->kind == Kind::kOption ? type->parts[0]->kind : type->kind;
    return kind == Kind::kInt || kind == Kind::kFloat ? padding + cells[row].text : cells[row].text + padding;
  }

  const Type* type;
  int offset;
  std::vector<Cell> cells;  // The heading, then the rows.
  int width = 0;
};

std::vector<Column> columns_of(const Type* row) {
  const bool has_fields = (row->kind == Kind::kRecord || row->kind == Kind::kTuple) && !row->parts.empty();
  if (!has_fields) return {Column("value", row, 0)};
  std::vector<Column> columns;
  for (std::size_t i = 0; i < row->parts.size(); ++i) {
    columns.emplace_back(row->kind == Kind::kRecord ? row->field_names[i] : fmt::format("_{}", i + 1),
                         row->parts[i], row->offsets[i]);
  }
  return columns;
}

std::string render(const std::vector<Column>& columns) {
  std::string rule = "+";
  for (const Column& column : columns) rule += std::string(column.width + 2, '-') + "+";
  rule += '\n';

  std::string table = rule;
  for (std::size_t row = 0; row < columns[0].cells.size(); ++row) {
    for (const Column& column : columns) table += "| " + column.padded(row) + " ";
    table += "|\n";
    if (row == 0) table += rule;
  }
  return table + rule;
}

}  // namespace

extern "C" void pipe_format_table(String* result, const Type* row, const List* rows, std::int64_t shown) {
  std::vector<Column> columns = columns_of(row);
  for (Column& column : columns) {
    for (std::int64_t i = 0; i < std::min(shown, rows->length()); ++i) {
      std::string text;
      append_text_form(text, column.type, rows->items() + i * row->words + column.offset);
      column.add(text);
    }
  }
  std::string table = render(columns);
  if (rows->length() > shown)
    table +=
        fmt::format("only the first {} shown\n", shown == 1 ? "row is" : fmt::format("{} rows are", shown));
  *result = make_string(table);
}

}  // namespace pipec::rt
