#include "runtime/io/databases/fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "runtime/abi/error.h"
#include "runtime/io/coercions.h"
#include "runtime/io/scan/columns.h"
#include "runtime/io/support.h"
#include "runtime/values/number_text.h"
#include "runtime/values/strings.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kBatchTextBytes = 1 << 20;

bool has_fields(const Type* type) {
  return type->kind == Kind::kRecord || type->kind == Kind::kTuple;
}

TableField field_of(std::string name, const Type* type, int offset) {
  if (type->kind == Kind::kOption) return {std::move(name), type->parts[0], offset + 1, true};
  return {std::move(name), type, offset, false};
}

std::vector<int> find_named(const std::vector<std::string>& names, std::span<const std::string> columns) {
  return find_columns(Type::record("Names", names, std::vector(names.size(), Type::of(Kind::kInt))), columns);
}

bool is_used(const TableField& field, const Type* row_type, const Demand& demand) {
  for (std::size_t i = 0; i < row_type->leaves.size(); ++i) {
    const int offset = row_type->leaves[i].offset - field.offset;
    if (offset >= (field.is_option ? -1 : 0) && offset < field.type->words && demand.uses(i)) return true;
  }
  return false;
}

}  // namespace

std::vector<TableField> table_fields(const Type* row_type) {
  if (!has_fields(row_type) || row_type->parts.empty()) return {field_of("value", row_type, 0)};
  std::vector<TableField> fields;
  for (std::size_t i = 0; i < row_type->parts.size(); ++i) {
    fields.push_back(field_of(field_name(row_type, i), row_type->parts[i], row_type->offsets[i]));
  }
  return fields;
}

std::vector<int> match_result_columns(const Type* row_type, std::span<const std::string> columns) {
  if (row_type->kind == Kind::kRecord && !row_type->parts.empty())
    return match_columns(row_type, columns, "the query");
  std::vector<int> positions(table_fields(row_type).size());
  if (positions.size() != columns.size()) {
    throw JobError(fmt::format("the query gives {} columns, but `{}` takes {}", columns.size(),
                               row_type->name, positions.size()));
  }
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

std::vector<int> match_table_columns(const std::vector<TableField>& fields,
                                     std::span<const std::string> columns, std::string_view table) {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const TableField& field : fields) names.push_back(field.name);
  std::vector<int> matches = find_named(names, columns);
  const auto unmatched = std::ranges::find_if(matches, [](int column) { return column < 0; });
  if (unmatched == matches.end()) return matches;
  throw JobError(fmt::format("the table `{}` has no column `{}`; its columns are `{}`", table,
                             names[unmatched - matches.begin()], fmt::join(columns, "`, `")));
}

int find_partition_column(const std::string& name, std::span<const std::string> columns) {
  const int column = find_named({name}, columns).front();
  if (column >= 0) return column;
  throw JobError(fmt::format("`partitionColumn` is `{}`, but the query's columns are `{}`", name,
                             fmt::join(columns, "`, `")));
}

FieldText::FieldText(const TableField& field)
    : encoder_(field.is_json() ? std::make_unique<json::Encoder>(field.type) : nullptr) {}

std::string_view FieldText::of(const Word* value) {
  if (encoder_ == nullptr) return as_string(value).view();
  encoder_->clear();
  encoder_->write(value);
  return encoder_->text();
}

RowCollector::RowCollector(const Type* row_type, std::span<const std::string> columns, const Demand& demand,
                           RowSink& sink)
    : row_words_(row_type->words), columns_(columns), sink_(sink), rows_(kBatchRows * row_words_) {
  const std::vector<TableField> fields = table_fields(row_type);
  const std::vector<int> matches = match_result_columns(row_type, columns);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (matches[i] == kNoColumn || !is_used(fields[i], row_type, demand)) continue;
    Cell& cell = cells_.emplace_back(fields[i], matches[i]);
    if (cell.field.is_json()) cell.decoder = std::make_unique<json::Decoder>(cell.field.type);
  }
}

Word* RowCollector::slot(const Cell& cell) {
  Word* out = rows_.data() + count_ * row_words_ + cell.field.offset;
  if (cell.field.is_option) out[-1] = 1;
  return out;
}

void RowCollector::put_null(const Cell& cell) {
  if (!cell.field.is_option) refuse(cell, "null");
}

void RowCollector::put_int(const Cell& cell, std::int64_t number) {
  const Kind kind = cell.field.type->kind;
  if (kind == Kind::kInt || (kind == Kind::kBool && (number == 0 || number == 1))) {
    *slot(cell) = number;
  } else if (kind == Kind::kFloat) {
    *slot(cell) = std::bit_cast<Word>(static_cast<double>(number));
  } else {
    put_text(cell, fmt::to_string(number));
  }
}

void RowCollector::put_float(const Cell& cell, double number) {
  if (cell.field.type->kind == Kind::kFloat) {
    *slot(cell) = std::bit_cast<Word>(number);
  } else if (cell.field.type->kind != Kind::kInt || !whole_float_to_int(number, *slot(cell))) {
    char text[kNumberTextRoom];
    put_text(cell, {text, write_float(text, number)});
  }
}

void RowCollector::put_instant(const Cell& cell, __int128 micros) {
  if (!store_instant(cell.field.type->kind, micros, *slot(cell)))
    refuse(cell, quote_excerpt(describe_instant(micros)));
}

void RowCollector::put_text(const Cell& cell, std::string_view text) {
  if (text.empty() && cell.field.is_option && cell.field.type->kind != Kind::kString) return;
  text_bytes_ += text.size();
  if (!parse_text(cell, text, slot(cell))) refuse(cell, quote_excerpt(text));
}

bool RowCollector::parse_text(const Cell& cell, std::string_view text, Word* out) {
  switch (const Kind kind = cell.field.type->kind) {
    case Kind::kString:
      *reinterpret_cast<String*>(out) = arena_.copy(text);
      return true;
    case Kind::kInt:
      return parse_whole_decimal(text, *reinterpret_cast<std::int64_t*>(out));
    case Kind::kFloat: {
      double number = 0;
      const bool fits = parse_float(text, number);
      *out = std::bit_cast<Word>(number);
      return fits;
    }
    case Kind::kBool:
      *out = text == "true" ? 1 : 0;
      return text == "true" || text == "false";
    case Kind::kDate:
    case Kind::kTimestamp:
      return parse_time_as(kind, text, *out);
    default:
      return cell.decoder->decode_whole(text, out);
  }
}

void RowCollector::refuse(const Cell& cell, std::string_view value) {
  if (fault_.empty())
    fault_ = describe_misfit(fmt::format("column `{}`", columns_[cell.column]), value, cell.field.type);
}

bool RowCollector::end_row() {
  if (!fault_.empty()) {
    if (!flush()) return false;
    throw JobError(fault_);
  }
  return (++count_ < kBatchRows && text_bytes_ < kBatchTextBytes) || flush();
}

bool RowCollector::flush() {
  const bool wants_more = count_ == 0 || sink_.push({rows_.data(), count_});
  std::ranges::fill(rows_, 0);
  count_ = 0;
  text_bytes_ = 0;
  arena_.clear();
  for (const Cell& cell : cells_) {
    if (cell.decoder != nullptr) cell.decoder->clear();
  }
  return wants_more;
}

}  // namespace pipec::rt
