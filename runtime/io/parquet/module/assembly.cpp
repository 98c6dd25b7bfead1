#include "runtime/io/parquet/module/assembly.h"

#include <fmt/format.h>
#include <parquet/exception.h>

#include <algorithm>
#include <numeric>

#include "runtime/io/coercions.h"
#include "runtime/io/scan/columns.h"
#include "runtime/io/support.h"
#include "runtime/values/lists.h"

namespace pipec::rt::parquet_io {
namespace {

using Shape = Column::Shape;

/// Keeps a batch in cache, unless that would leave each column too little to do.
std::size_t batch_rows_for(const Type* row_type) {
  constexpr std::size_t kBatchWords = 8 << 10;
  return std::clamp<std::size_t>(kBatchWords / std::max(row_type->words, 1) / 64 * 64, 256, 1024);
}

bool is_collection(const Type* type) {
  return type->kind == Kind::kList || type->kind == Kind::kSet || type->kind == Kind::kMap;
}

const Type* item_type_of(const Type* collection) {
  return collection->kind == Kind::kMap ? Type::of(Kind::kTuple, collection->parts) : collection->parts[0];
}

[[noreturn]] void fail_uneven() {
  throw parquet::ParquetException("the columns of a list disagree on its length");
}

/// Calls `visit(slot, entry, row)` for the first entry of each of a column's slots.
template <typename Visit>
void for_each_slot(const Entries& entries, const Column& column, Level slot_defined, std::size_t slots,
                   Visit visit) {
  if (entries.repetitions.empty()) {
    for (std::size_t row = 0; row < slots; ++row) visit(row, row, row);
    return;
  }
  std::size_t slot = 0;
  std::size_t rows = 0;
  for (std::size_t entry = 0; entry < entries.definitions.size(); ++entry) {
    rows += entries.repetitions[entry] == 0;
    if (entries.repetitions[entry] > column.repeated || entries.definitions[entry] < slot_defined) continue;
    if (slot < slots) visit(slot, entry, rows - 1);
    ++slot;
  }
  if (slot != slots) fail_uneven();
}

}  // namespace

Assembler::Assembler(FileScan& scan, const Column& root)
    : path_(scan.file().path),
      batch_rows_(batch_rows_for(scan.row_type())),
      words_(batch_rows_ * scan.row_type()->words + kReadPadding / sizeof(Word)) {
  const Type* type = scan.row_type();
  if (type->kind == Kind::kRecord || type->kind == Kind::kTuple) {
    const std::vector<int> columns =
        type->kind == Kind::kRecord ? scan.match_columns(root.part_names()) : match_fields(type, root);
    parts_ = plan_fields(type, scan.demand().used_leaves, root, columns, {});
  } else if (type->words > 0) {
    if (root.parts.size() != 1) fail_mismatch(type, root);
    parts_.push_back(plan(type, {}, root.parts[0], {}));
  }
  for (const Type::Leaf& leaf : type->leaves)
    row_leaves_.push_back(words_.data() + leaf.offset * batch_rows_);
}

/// `used` has a '1' or a '0' for each leaf of the type, or is empty if all are used.
Assembler::Part Assembler::plan(const Type* type, std::string_view used, const Column& column, Place place) {
  const bool is_option = type->kind == Kind::kOption;
  if (is_option) {
    type = type->parts[0];
    ++place.offset;
    place.is_within_option = true;
    if (!used.empty()) used.remove_prefix(1);
  }
  if (column.stored == nullptr) fail_mismatch(type, column);
  Part part = {&column, type, place, is_option};
  place.parent_defined = column.defined;
  const std::size_t first_leaf = leaves_.size();

  if (column.shape == Shape::kValue) {
    const bool has_values = type->words > 0 && meaning_of(*column.stored) != Meaning::kNull;
    const std::optional<Conversion> conversion =
        has_values ? Conversion::between(*column.stored, type) : std::nullopt;
    if (has_values && !conversion) fail_mismatch(type, column);
    leaves_.emplace_back(&column, conversion, column.repeated == 0 ? place.offset : -1,
                         place.is_within_option);
  } else if (column.shape == Shape::kList) {
    if (!is_collection(type)) fail_mismatch(type, column);
    const auto item_defined = static_cast<Level>(column.defined + 1);
    part.parts.push_back(plan(item_type_of(type), {}, column.parts[0], {0, item_defined, item_defined}));
  } else if (type->kind == Kind::kOption && column.parts.size() == 1) {
    part.parts.push_back(plan(type, used, column.parts[0], place));
  } else {
    part.parts = plan_fields(type, used, column, match_fields(type, column), place);
  }
  if (leaves_.size() == first_leaf) leaves_.emplace_back(&column);
  part.guide = &leaves_[first_leaf];
  return part;
}

std::vector<Assembler::Part> Assembler::plan_fields(const Type* type, std::string_view used,
                                                    const Column& group, const std::vector<int>& columns,
                                                    Place place) {
  std::vector<Part> parts;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Type* field = type->parts[i];
    const std::string_view field_used = used.substr(0, field->leaves.size());
    used.remove_prefix(field_used.size());
    if (columns[i] != kNoColumn && field->words > 0 && (field_used.empty() || field_used.contains('1'))) {
      parts.push_back(plan(field, field_used, group.parts[columns[i]], place));
    }
    place.offset += field->words;
  }
  return parts;
}

std::vector<int> Assembler::match_fields(const Type* type, const Column& group) const {
  if (type->kind == Kind::kRecord)
    return match_columns(type, group.part_names(), fmt::format("{}, column {}", path_, group.path));
  if (type->kind == Kind::kUnit) return {};
  if (type->kind != Kind::kTuple || type->parts.size() != group.parts.size()) fail_mismatch(type, group);
  std::vector<int> columns(type->parts.size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

void Assembler::fail_mismatch(const Type* type, const Column& column) const {
  const std::string place = column.path.empty() ? "" : fmt::format("column `{}` of ", column.path);
  fail_with_hint(
      fmt::format("{}`{}` holds {}, which do not fit `{}`", place, path_, column.describe(), type->name),
      "`pipec schema` prints a record that fits a file");
}

void Assembler::start(const OpenFile& file, const parquet::RowGroupMetaData& group) {
  for (Leaf& leaf : leaves_) leaf.reader.emplace(file, group, leaf.column->first_leaf, leaf.conversion);
}

ColumnBatch Assembler::next(std::size_t most) {
  arena_.clear();
  std::size_t count = std::min(most, batch_rows_);
  for (Leaf& leaf : leaves_) count = leaf.reader->prepare(count);
  faults_.clear();
  for (Leaf& leaf : leaves_) {
    if (!leaf.reader->is_dense()) {
      leaf.reader->read_entries(count, arena_, leaf.entries);
    } else if (!leaf.conversion) {
      leaf.reader->read_values(count, {nullptr, 0, arena_, leaf.entries.misfits});
    }
  }
  // A leaf is either written whole, or never and so stays zero.
  for (const Part& part : parts_)
    fill(part, {.words = words_.data(), .count = count, .column_rows = batch_rows_});
  return {row_leaves_.data(), count};
}

void Assembler::fill(const Part& part, const Slots& slots) {
  mark_present(part, slots);
  if (part.column->shape == Shape::kValue) return fill_values(part, slots);
  if (part.column->shape == Shape::kList) return fill_lists(part, slots);
  for (const Part& field : part.parts) fill(field, slots);
}

/// Sets the flags of an Option, or else finds the nulls that should not be there.
void Assembler::mark_present(const Part& part, const Slots& slots) {
  const auto [flags, stride] = part.is_option ? slots.leaf(part.place.offset - 1, 1) : Cells();
  if (part.guide->reader->is_dense()) {
    for (std::size_t slot = 0; part.is_option && slot < slots.count; ++slot) flags[slot * stride] = 1;
    return;
  }
  const Entries& entries = part.guide->entries;
  const Level* levels = entries.definitions.data();
  const Level defined = part.column->defined;
  const auto each = [&](auto visit) {
    for_each_slot(entries, *part.column, part.place.slot_defined, slots.count, visit);
  };
  if (part.is_option) {
    each([&](std::size_t slot, std::size_t entry, std::size_t) {
      flags[slot * stride] = levels[entry] >= defined;
    });
  } else if (part.column->is_nullable && part.type->words > 0 &&
             std::ranges::count(entries.definitions, part.place.parent_defined) > 0) {
    each([&](std::size_t, std::size_t entry, std::size_t row) {
      if (levels[entry] == part.place.parent_defined) note_fault(part, row, "null");
    });
  }
}

void Assembler::fill_values(const Part& part, const Slots& slots) {
  Leaf& leaf = *part.guide;
  if (!leaf.conversion) return;
  Entries& entries = leaf.entries;
  const auto [out, stride] = slots.leaf(part.place.offset, part.type->words);
  if (leaf.reader->is_dense()) {
    entries.misfits.clear();
    leaf.reader->read_values(slots.count, {out, stride, arena_, entries.misfits});
    for (const Misfit& misfit : entries.misfits) note_fault(part, misfit.index, quote_excerpt(misfit.value));
    return;
  }

  const Level* levels = entries.definitions.data();
  const Level defined = part.column->defined;
  const auto each = [&](auto visit) {
    for_each_slot(entries, *part.column, part.place.slot_defined, slots.count, visit);
  };
  const std::size_t last = part.type->words - 1;
  const bool fills_every_slot = entries.values.size() == slots.count * (last + 1);
  entries.values.resize(entries.values.size() + 2);
  const Word* value = entries.values.data();
  const auto put = [&](std::size_t slot, Word mask) {
    out[slot * stride] = value[0] & mask;
    out[slot * stride + last] = value[last] & mask;
    value += (last + 1) & mask;
  };
  if (fills_every_slot) {
    for (std::size_t slot = 0, end = slots.count; slot < end; ++slot) put(slot, ~Word{0});
  } else {
    // Nulls cannot be predicted, so each slot gets the next value or zeros by a mask.
    each([&](std::size_t slot, std::size_t entry, std::size_t) {
      put(slot, -Word{levels[entry] == defined});
    });
  }
  if (entries.misfits.empty()) return;
  auto misfit = entries.misfits.begin();
  std::size_t index = 0;
  each([&](std::size_t, std::size_t entry, std::size_t row) {
    if (levels[entry] != defined || misfit == entries.misfits.end() || misfit->index != index++) return;
    note_fault(part, row, quote_excerpt(misfit++->value));
  });
}

void Assembler::fill_lists(const Part& part, const Slots& slots) {
  const Entries& entries = part.guide->entries;
  const Column& column = *part.column;
  // Where each slot's items start, found with no branch on the lengths.
  std::vector<std::size_t>& starts = part.starts;
  starts.resize(entries.definitions.size() + 1);
  const Level repeated = column.repeated;
  const Level defined = column.defined;
  const Level slot_defined = part.place.slot_defined;
  std::size_t lists = 0;
  std::size_t total = 0;
  for (std::size_t entry = 0, end = entries.definitions.size(); entry < end; ++entry) {
    const Level repetition = entries.repetitions[entry];
    const Level definition = entries.definitions[entry];
    starts[lists] = total;
    lists += std::size_t{repetition <= repeated} & std::size_t{definition >= slot_defined};
    total += std::size_t{repetition <= repeated + 1} & std::size_t{definition > defined};
  }
  starts[lists] = total;
  if (lists != slots.count) fail_uneven();

  const std::size_t item_words = part.parts[0].type->words + (part.parts[0].is_option ? 1 : 0);
  Word* items = arena_.zeroed_words(total * item_words);
  fill(part.parts[0], {.words = items, .count = total, .item_words = item_words});
  const Cells cells = slots.leaf(part.place.offset, part.type->words);
  for (std::size_t slot = 0; slot < lists; ++slot) {
    Word* out = cells.first + slot * cells.stride;
    Word* first = items + starts[slot] * item_words;
    const std::size_t length = starts[slot + 1] - starts[slot];
    as_list(out) = borrow_list(first, length);
    if (part.type->kind != Kind::kList) build_map(part.type, first, length, arena_, out);
  }
}

void Assembler::note_fault(const Part& part, std::size_t row, std::string_view value) {
  faults_.try_emplace(row, describe_misfit("column `" + part.column->path + "`", value, part.type));
}

}  // namespace pipec::rt::parquet_io
