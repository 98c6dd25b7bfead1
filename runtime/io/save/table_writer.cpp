#include "runtime/io/save/table_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/io/fs/paths.h"
#include "runtime/io/scan/folder_columns.h"
#include "runtime/io/support.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

constexpr std::uint32_t kMostOpenParts = 8;
constexpr std::uint32_t kBuckets = 512;

}  // namespace

TableLayout::TableLayout(const Type* row_type, const std::vector<std::string>& partition_by)
    : row_type_(row_type) {
  if (row_type->kind != Kind::kRecord)
    throw JobError("`partitionBy` needs rows that are records, not " + row_type->name);
  const std::vector<std::string>& names = row_type->field_names;
  for (const std::string& name : partition_by) {
    const std::size_t field = std::ranges::find(names, name) - names.begin();
    if (field == names.size()) {
      fail_with_hint(
          fmt::format("`partitionBy` names `{}`, which is not a field of {}", name, row_type->name),
          fmt::format("its fields are `{}`", fmt::join(names, "`, `")));
    }
    if (std::ranges::contains(folder_fields_, field))
      throw JobError(fmt::format("`partitionBy` names `{}` twice", name));
    if (!is_simple_type(row_type->parts[field])) {
      throw JobError(
          fmt::format("`{}` cannot name a folder: its type is {}", name, row_type->parts[field]->name));
    }
    folder_fields_.push_back(field);
    for (const Type::Leaf& leaf : row_type->parts[field]->leaves) {
      key_leaves_.push_back({leaf.type, row_type->offsets[field] + leaf.offset});
    }
  }

  std::vector<std::string> stored_names;
  std::vector<const Type*> stored_fields;
  for (std::size_t field = 0; field < names.size(); ++field) {
    if (std::ranges::contains(folder_fields_, field)) continue;
    stored_names.push_back(names[field]);
    stored_fields.push_back(row_type->parts[field]);
    for (int word = 0; word < row_type->parts[field]->words; ++word)
      stored_words_.push_back(row_type->offsets[field] + word);
  }
  if (stored_words_.empty()) throw JobError("`partitionBy` must leave at least one field for the files");
  stored_type_ = Type::record(row_type->name, std::move(stored_names), std::move(stored_fields));
}

std::string TableLayout::folder_of_row(const Word* row) const {
  std::string path;
  for (const std::size_t field : folder_fields_) {
    path = join_path(path, folder_name_prefix(row_type_->field_names[field]));
    append_folder_value(path, row_type_->parts[field], row + row_type_->offsets[field]);
  }
  return path;
}

Word TableLayout::hash_of_folder(const Word* row) const {
  Word combined = 0;
  for (const Type::Leaf& leaf : key_leaves_)
    combined = hash_word(hash(leaf.type, row + leaf.offset), combined);
  return avalanche(combined);
}

bool TableLayout::share_folder(const Word* row, const Word* other) const {
  return std::ranges::all_of(key_leaves_, [&](const Type::Leaf& leaf) {
    const Word* a = row + leaf.offset;
    const Word* b = other + leaf.offset;
    if (leaf.type->kind == Kind::kString) return equal(as_string(a), as_string(b));
    // All NaNs have one name, but the zeros have two.
    return *a == *b || (leaf.type->kind == Kind::kFloat && std::isnan(std::bit_cast<double>(*a)) &&
                        std::isnan(std::bit_cast<double>(*b)));
  });
}

const Word* TableLayout::keep_folder(const Word* row, Arena& arena) const {
  Word* copy = arena.zeroed_words(row_type_->words);
  for (const Type::Leaf& leaf : key_leaves_) {
    std::copy_n(row + leaf.offset, leaf.type->words, copy + leaf.offset);
    arena.keep_strings(leaf.type, copy + leaf.offset, 1);
  }
  return copy;
}

void TableLayout::append_stored(std::vector<Word>& rows, const Word* row) const {
  rows.resize(rows.size() + stored_words_.size());
  Word* out = rows.data() + rows.size() - stored_words_.size();
  for (const int word : stored_words_) *out++ = row[word];
}

TableWriter::TableWriter(const TableLayout& layout, const PartSettings& settings, std::string part_name)
    : layout_(layout), settings_(settings), part_name_(std::move(part_name)) {}

bool TableWriter::push(Batch batch) {
  const std::size_t row_words = layout_.row_type()->words;
  std::vector<Word> others;
  std::vector<std::uint32_t> buckets;
  for (const Word* row = batch.rows; row < batch.rows + batch.count * row_words; row += row_words) {
    const std::uint32_t number = folder_number(row);
    if (number < kMostOpenParts) {
      layout_.append_stored(open_parts_[number].rows, row);
    } else {
      others.insert(others.end(), row, row + row_words);
      buckets.push_back(number % kBuckets);
    }
  }
  for (OpenPart& part : open_parts_) {
    if (!part.rows.empty())
      part.file->push({part.rows.data(), part.rows.size() / layout_.stored_type()->words});
    part.rows.clear();
  }
  if (!buckets.empty()) {
    if (!set_aside_) set_aside_ = std::make_unique<RunsWriter>(layout_.row_type(), kBuckets);
    set_aside_->scatter({others.data(), buckets.size()}, buckets.data());
  }
  return true;
}

void TableWriter::finish(std::vector<std::string>& parts) {
  for (OpenPart& part : open_parts_) {
    part.file->close();
    parts.push_back(std::move(part.path));
  }
  open_parts_.clear();
  if (!set_aside_) return;
  const RunsPtr rest = set_aside_->finish();
  set_aside_.reset();
  for (std::uint32_t bucket = 0; bucket < kBuckets; ++bucket) {
    if (rest->rows({bucket, bucket + 1}) == 0) continue;
    TableWriter writer(layout_, settings_, part_name_);
    rest->read({bucket, bucket + 1}, writer);
    writer.finish(parts);
  }
}

std::uint32_t TableWriter::folder_number(const Word* row) {
  return folders_.number_of(
      layout_.hash_of_folder(row),
      [&](std::uint32_t number) { return layout_.share_folder(row, row_of_folder_[number]); },
      [&] { add_folder(row); });
}

/// Opens a part in the first few.
void TableWriter::add_folder(const Word* row) {
  row_of_folder_.push_back(layout_.keep_folder(row, arena_));
  if (open_parts_.size() == kMostOpenParts) return;
  const std::string folder = layout_.folder_of_row(row);
  settings_.files.make_folder(join_path(settings_.folder, folder));
  const std::string path = join_path(folder, part_name_);
  open_parts_.push_back({path, std::make_unique<PartFile>(settings_, path)});
}

}  // namespace pipec::rt
