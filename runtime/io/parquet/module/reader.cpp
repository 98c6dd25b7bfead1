// `parquet[T]`.
#include <parquet/statistics.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <list>
#include <mutex>
#include <ranges>

#include "runtime/io/parquet/module/assembly.h"
#include "runtime/io/parquet/module/module.h"
#include "runtime/io/parquet/module/pages.h"
#include "runtime/io/support.h"
#include "runtime/schedule/transposer.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt::parquet_io {
namespace {

/// A footer, worked out once for all the pieces of its file.
struct Contents {
  struct Group {
    std::int64_t first_byte;
    std::int64_t first_row;
  };

  Contents(const FileInfo& file, InputFile& input)
      : path(file.path), footer(read_footer(file, input)), root(columns_of(*footer->schema())) {
    std::int64_t first_byte = 0;
    std::int64_t first_row = 0;
    for (int i = 0; i < footer->num_row_groups(); ++i) {
      const std::unique_ptr<parquet::RowGroupMetaData> group = footer->RowGroup(i);
      // Rows keep the footer's order, wherever their bytes are.
      if (group->num_columns() > 0)
        first_byte = std::clamp(first_byte_of(*group->ColumnChunk(0)), first_byte, file.size - 1);
      groups.push_back({first_byte, first_row});
      const std::int64_t most_rows =
          group->num_columns() > 0 ? group->ColumnChunk(0)->num_values() : INT32_MAX;
      if (group->num_rows() < 0 || group->num_rows() > most_rows ||
          __builtin_add_overflow(first_row, group->num_rows(), &first_row))
        throw parquet::ParquetException("its footer is damaged");
    }
  }

  std::string path;
  std::shared_ptr<parquet::FileMetaData> footer;
  Column root;
  std::vector<Group> groups;
};

/// Converts a least or greatest value. Gives false if it tells nothing.
bool convert_bound(const Leaf& leaf, std::string bytes, Arena& arena, Word* out) {
  const parquet::ColumnDescriptor& column = *leaf.column->stored;
  const parquet::Type::type physical = column.physical_type();
  const bool is_fixed_bytes = physical == parquet::Type::FIXED_LEN_BYTE_ARRAY;
  const auto size = static_cast<std::uint32_t>(bytes.size());
  if (physical != parquet::Type::BYTE_ARRAY &&
      std::cmp_not_equal(size, is_fixed_bytes ? column.type_length() : parquet::GetTypeByteSize(physical)))
    return false;

  char* copy = arena.bytes(size);
  bytes.copy(copy, size);
  const parquet::ByteArray array(size, reinterpret_cast<const std::uint8_t*>(copy));
  std::vector<Misfit> misfits;
  const bool is_bytes = is_fixed_bytes || physical == parquet::Type::BYTE_ARRAY;
  leaf.conversion->convert(is_bytes ? static_cast<const void*>(&array) : copy, 1, {out, 0, arena, misfits});
  return misfits.empty() &&
         !(leaf.conversion->type()->kind == Kind::kFloat && std::isnan(std::bit_cast<double>(*out)));
}

bool statistics_rule_out(const Demand::Condition& condition, const Leaf& leaf,
                         const parquet::RowGroupMetaData& group) {
  const std::unique_ptr<parquet::ColumnChunkMetaData> chunk = group.ColumnChunk(leaf.column->first_leaf);
  if (!leaf.conversion->keeps_order() || !leaf.column->stored->can_use_min_max() || !chunk->is_stats_set())
    return false;
  const std::shared_ptr<parquet::EncodedStatistics> known = chunk->encoded_statistics();
  if (known == nullptr || !known->has_min || !known->has_max) return false;
  // The payload of a None is zero, which the statistics do not cover.
  if (leaf.is_within_option && !(known->has_null_count && known->null_count == 0)) return false;

  Arena arena;
  Word least[2];
  Word greatest[2];
  if (!convert_bound(leaf, known->min(), arena, least) || !convert_bound(leaf, known->max(), arena, greatest))
    return false;
  const int low = compare(leaf.conversion->type(), least, condition.operand);
  const int high = compare(leaf.conversion->type(), greatest, condition.operand);
  switch (condition.comparison) {
    case Comparison::kEqual:
      return low > 0 || high < 0;
    case Comparison::kLess:
      return low >= 0;
    case Comparison::kLessOrEqual:
      return low > 0;
    case Comparison::kGreater:
      return high <= 0;
    case Comparison::kGreaterOrEqual:
      return high < 0;
    default:
      return false;
  }
}

bool is_ruled_out(const FileScan& scan, const Assembler& assembler, const parquet::RowGroupMetaData& group) {
  for (const Demand::Condition& condition : scan.demand().conditions) {
    const int offset = scan.row_type()->leaves[condition.leaf].offset;
    for (const Leaf& leaf : assembler.leaves()) {
      if (leaf.offset_in_row == offset && leaf.conversion && statistics_rule_out(condition, leaf, group))
        return true;
    }
  }
  return false;
}

/// Pushes the good rows of a batch and reports the bad ones, in order.
bool push_batch(FileScan& scan, ColumnBatch batch, const std::map<std::size_t, std::string>& faults,
                std::int64_t first_row) {
  const auto position_of = [&](std::size_t row) { return first_row + static_cast<std::int64_t>(row); };
  std::size_t begin = 0;
  const auto push_until = [&](std::size_t end) {
    const std::vector<const Word*> leaves = leaves_from(scan.row_type(), batch.leaves, begin);
    return scan.push(ColumnBatch{leaves.data(), end - begin},
                     [&](std::size_t i) { return position_of(begin + i); });
  };
  for (const auto& [row, cause] : faults) {
    if (!push_until(row)) return false;
    std::string text;
    append_text_form(text, scan.row_type(), row_of(scan.row_type(), batch, row).data());
    scan.bad_row(position_of(row), cause, text);
    begin = row + 1;
  }
  return push_until(batch.count);
}

class ParquetFormat : public FileFormat {
 public:
  Layout layout() const override { return Layout::kBinary; }

  bool read(FileScan& scan) const override {
    try {
      return read_groups(scan, *contents_of(scan));
    } catch (const parquet::ParquetException& cause) {
      fail_unreadable(scan.file(), cause);
    }
  }

  Measures measure(FileScan& scan) const override {
    try {
      const std::shared_ptr<const Contents> contents = contents_of(scan);
      const double words = static_cast<double>(contents->footer->num_rows()) * scan.row_type()->words;
      Measures measures = {.expansion =
                               std::max(1.0, words * sizeof(Word) / static_cast<double>(scan.file().size))};
      std::int64_t end = scan.file().size;
      for (const Contents::Group& group : std::views::reverse(contents->groups)) {
        measures.indivisible_bytes = std::max(measures.indivisible_bytes, end - group.first_byte);
        end = group.first_byte;
      }
      return measures;
    } catch (const parquet::ParquetException& cause) {
      fail_unreadable(scan.file(), cause);
    }
  }

 private:
  static constexpr std::size_t kFootersKept = 8;

  static bool read_groups(FileScan& scan, const Contents& contents) {
    Assembler assembler(scan, contents.root);
    const OpenFile file = {scan.file(), scan.input(), *contents.footer};
    for (int i = 0; i < std::ssize(contents.groups); ++i) {
      const auto [first_byte, first_row] = contents.groups[i];
      if (first_byte < scan.begin() || first_byte >= scan.end()) continue;
      const std::unique_ptr<parquet::RowGroupMetaData> group = contents.footer->RowGroup(i);
      if (group->num_rows() == 0 || is_ruled_out(scan, assembler, *group)) continue;
      assembler.start(file, *group);
      for (std::int64_t row = 0; row < group->num_rows();) {
        const ColumnBatch batch = assembler.next(group->num_rows() - row);
        if (!push_batch(scan, batch, assembler.faults(), first_row + row)) return false;
        row += static_cast<std::int64_t>(batch.count);
      }
    }
    return true;
  }

  std::shared_ptr<const Contents> contents_of(FileScan& scan) const {
    const auto read_contents = [&] { return std::make_shared<const Contents>(scan.file(), scan.input()); };
    if (scan.begin() == 0 && scan.end() >= scan.file().size) return read_contents();
    const std::scoped_lock lock(mutex_);
    for (const auto& contents : recent_) {
      if (contents->path == scan.file().path) return contents;
    }
    if (recent_.size() == kFootersKept) recent_.pop_front();
    return recent_.emplace_back(read_contents());
  }

  mutable std::mutex mutex_;
  mutable std::list<std::shared_ptr<const Contents>> recent_;
};

}  // namespace

std::unique_ptr<FileFormat> Module::make_reader() const {
  return std::make_unique<ParquetFormat>();
}

}  // namespace pipec::rt::parquet_io
