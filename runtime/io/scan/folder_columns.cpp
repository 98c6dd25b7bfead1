#include "runtime/io/scan/folder_columns.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <span>
#include <utility>

#include "runtime/io/fs/paths.h"
#include "runtime/io/scan/columns.h"
#include "runtime/io/support.h"
#include "runtime/values/time_text.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

/// Stands for None, and for the empty String, which Spark cannot read from a folder's name.
constexpr std::string_view kNoValue = "__HIVE_DEFAULT_PARTITION__";

void append_escaped(std::string& path, std::string_view text, bool escapes_first) {
  constexpr std::string_view kSpecial = "\"#%'*/:=?\\{[]^\x7f";
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    if (std::exchange(escapes_first, false) || code < ' ' || kSpecial.contains(byte)) {
      path += fmt::format("%{:02X}", code);
    } else {
      path += byte;
    }
  }
}

std::string unescape(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char code = 0;
    const char* digits = text.data() + i + 1;
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(code) : text[i];
    if (is_escape) i += 2;
  }
  return plain;
}

/// `text` is padded.
bool parse_value(const Type* type, std::string_view text, Word* value) {
  auto& number = *reinterpret_cast<std::int64_t*>(value);
  switch (type->kind) {
    case Kind::kString:
      *reinterpret_cast<String*>(value) = String::borrow(text.data(), text.size());
      return true;
    case Kind::kInt:
      return parse_int(text, number);
    case Kind::kFloat: {
      double real = 0;
      const bool parsed = parse_float(text, real);
      *value = std::bit_cast<Word>(real);
      return parsed;
    }
    case Kind::kBool:
      *value = strcasecmp(text.data(), "true") == 0 ? 1 : 0;
      return *value == 1 || strcasecmp(text.data(), "false") == 0;
    case Kind::kDate:
      return parse_iso_date(text, number);
    case Kind::kTimestamp:
      return parse_iso_timestamp(text, number);
    default:
      return false;
  }
}

bool meets(const Type* type, const Word* value, const Demand::Condition& condition) {
  if (condition.comparison == Comparison::kContains) {
    return as_string(value).view().contains(as_string(condition.operand).view());
  }
  const auto is_nan = [](const Word* word) { return std::isnan(std::bit_cast<double>(*word)); };
  if (type->kind == Kind::kFloat && (is_nan(value) || is_nan(condition.operand))) return false;
  const int order = compare(type, value, condition.operand);
  switch (condition.comparison) {
    case Comparison::kLess:
      return order < 0;
    case Comparison::kLessOrEqual:
      return order <= 0;
    case Comparison::kGreater:
      return order > 0;
    case Comparison::kGreaterOrEqual:
      return order >= 0;
    default:
      return order == 0;
  }
}

}  // namespace

bool is_simple_type(const Type* type) {
  if (type->kind == Kind::kOption) type = type->parts[0];
  return type->kind >= Kind::kBool && type->kind <= Kind::kString;
}

std::string folder_name_prefix(std::string_view field) {
  std::string prefix;
  append_escaped(prefix, field, is_hidden_name(field));
  return prefix + '=';
}

void append_folder_value(std::string& path, const Type* type, const Word* value) {
  const bool is_option = type->kind == Kind::kOption;
  std::string text;
  if (!is_option) append_text_form(text, type, value);
  if (is_option && value[0] != 0) append_text_form(text, type->parts[0], value + 1);
  if (is_option ? value[0] == 0 : text.empty()) {
    path += kNoValue;
  } else {
    append_escaped(path, text, text == kNoValue);
  }
}

std::vector<NamedFolder> named_folders_above(const MatchedFile& file) {
  std::vector<NamedFolder> folders;
  for (std::string_view path = folder_of(file.path); path.size() > 1; path = folder_of(path)) {
    const std::string_view name = name_of(path);
    const std::size_t equals = name.find('=');
    if (equals == std::string_view::npos) continue;
    NamedFolder folder = {.name = unescape(name.substr(0, equals)),
                          .was_spelt_out = path.size() <= file.named_length};
    if (name.substr(equals + 1) != kNoValue) folder.value = unescape(name.substr(equals + 1));
    if (!std::ranges::contains(folders, folder.name, &NamedFolder::name))
      folders.push_back(std::move(folder));
  }
  return folders;
}

FolderColumns::FolderColumns(const Type* row_type, const MatchedFile& file)
    : row_type_(row_type), path_(file.path), supplied_(row_type->parts.size()) {
  if (row_type->kind != Kind::kRecord || !path_.contains('=')) return;
  const std::vector<NamedFolder> folders = named_folders_above(file);
  std::vector<std::string> names(folders.size());
  std::ranges::transform(folders, names.begin(), &NamedFolder::name);
  const std::vector<int> found = find_columns(row_type, names);
  for (std::size_t field = 0; field < found.size(); ++field) {
    if (found[field] < 0 || !is_simple_type(row_type->parts[field])) continue;
    const NamedFolder& folder = folders[found[field]];
    columns_.push_back({field, folder.was_spelt_out, folder.value.has_value(),
                        folder.value.value_or("") + std::string(kReadPadding, '\0')});
    supplied_[field] = true;
  }
}

void FolderColumns::give_way_to(const std::vector<int>& column_of_field) {
  for (const Column& column : columns_) {
    if (column.was_spelt_out && column_of_field[column.field] != kNoColumn) supplied_[column.field] = false;
  }
  std::erase_if(columns_, [&](const Column& column) { return !supplied_[column.field]; });
}

bool FolderColumns::fail_a_condition(const Demand& demand) const {
  for (const Column& column : columns_) {
    for (const Demand::Condition& condition : demand.conditions) {
      if (column.was_spelt_out || !supplies_leaf(column, condition.leaf)) continue;
      std::vector<Word> row(row_type_->words);
      write_value(column, row.data() + row_type_->offsets[column.field]);
      const Type::Leaf& leaf = row_type_->leaves[condition.leaf];
      if (!meets(leaf.type, row.data() + leaf.offset, condition)) return true;
    }
  }
  return false;
}

Demand FolderColumns::rest_of(Demand demand) const {
  for (const Column& column : columns_) {
    demand.used_leaves.resize(row_type_->leaves.size(), '1');
    for (std::size_t leaf = 0; leaf < demand.used_leaves.size(); ++leaf) {
      if (supplies_leaf(column, leaf)) demand.used_leaves[leaf] = '0';
    }
    std::erase_if(demand.conditions,
                  [&](const Demand::Condition& condition) { return supplies_leaf(column, condition.leaf); });
  }
  return demand;
}

void FolderColumns::fill(Word* rows, std::size_t count) const {
  for (const Column& column : columns_) {
    Word value[3] = {};
    write_value(column, value);
    Word* target = rows + row_type_->offsets[column.field];
    for (int word = 0; word < row_type_->parts[column.field]->words; ++word) {
      for (std::size_t row = 0; row < count; ++row) target[row * row_type_->words + word] = value[word];
    }
  }
}

ColumnBatch FolderColumns::filled(ColumnBatch batch) {
  leaves_.assign(batch.leaves, batch.leaves + row_type_->leaves.size());
  repeated_.resize(leaves_.size());
  std::vector<Word> row(row_type_->words);
  fill(row.data(), 1);
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    if (std::ranges::none_of(columns_, [&](const Column& column) { return supplies_leaf(column, i); }))
      continue;
    const Type::Leaf& leaf = row_type_->leaves[i];
    const auto value = std::span(row).subspan(leaf.offset, leaf.type->words);
    while (repeated_[i].size() < batch.count * value.size() + kReadPadding / sizeof(Word))
      repeated_[i].append_range(value);
    leaves_[i] = repeated_[i].data();
  }
  return {leaves_.data(), batch.count};
}

void FolderColumns::write_value(const Column& column, Word* value) const {
  const std::string_view text(column.padded_text.data(), column.padded_text.size() - kReadPadding);
  const Type* type = row_type_->parts[column.field];
  if (type->kind == Kind::kOption) {
    type = type->parts[0];
    if (!column.has_value || (type->kind != Kind::kString && (text.empty() || text == "NULL"))) return;
    *value++ = 1;
  }
  if (parse_value(type, text, value)) return;
  throw JobError(fmt::format("{}: its folder gives {} for the field `{}`, whose type is {}", path_,
                             column.has_value ? quote_excerpt(text) : "no value",
                             row_type_->field_names[column.field], type->name));
}

bool FolderColumns::supplies_leaf(const Column& column, std::size_t leaf) const {
  const int offset = row_type_->leaves[leaf].offset - row_type_->offsets[column.field];
  return offset >= 0 && offset < row_type_->parts[column.field]->words;
}

}  // namespace pipec::rt
