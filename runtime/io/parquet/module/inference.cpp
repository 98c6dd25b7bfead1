// The record that fits a Parquet file, from its schema and its statistics.
#include <parquet/statistics.h>

#include <algorithm>

#include "runtime/io/parquet/module/columns.h"
#include "runtime/io/parquet/module/conversion.h"
#include "runtime/io/parquet/module/module.h"
#include "runtime/io/parquet/module/pages.h"

namespace pipec::rt::parquet_io {
namespace {

constexpr int kIntDigits = 18;
constexpr int kFloatDigits = 15;

class TypeChooser {
 public:
  explicit TypeChooser(const parquet::FileMetaData& footer) : footer_(footer) {}

  const Type* type_of(const Column& column) const {
    const Type* type = payload_of(column);
    return column.is_nullable && !is_never_null(column) ? Type::of(Kind::kOption, {type}) : type;
  }

 private:
  const Type* payload_of(const Column& column) const {
    if (column.shape == Column::Shape::kValue) return Type::of(kind_of(column));
    const Column& holder = column.is_map ? column.parts[0] : column;
    std::vector<const Type*> parts;
    parts.reserve(holder.parts.size());
    for (const Column& part : holder.parts) parts.push_back(type_of(part));
    if (column.shape == Column::Shape::kList)
      return Type::of(column.is_map ? Kind::kMap : Kind::kList, parts);
    return Type::record(column.name.empty() ? "Row" : column.name, column.part_names(), parts);
  }

  Kind kind_of(const Column& column) const {
    const parquet::ColumnDescriptor& stored = *column.stored;
    switch (meaning_of(stored)) {
      case Meaning::kBool:
        return Kind::kBool;
      case Meaning::kSigned:
        return Kind::kInt;
      case Meaning::kUnsigned:
        return stored.physical_type() == parquet::Type::INT32 || holds_everywhere(column, has_top_bit_clear)
                   ? Kind::kInt
                   : Kind::kString;
      case Meaning::kFloat:
        return Kind::kFloat;
      case Meaning::kDecimal:
        if (stored.type_scale() == 0 && stored.type_precision() <= kIntDigits) return Kind::kInt;
        return stored.type_precision() <= kFloatDigits ? Kind::kFloat : Kind::kString;
      case Meaning::kDate:
        return Kind::kDate;
      case Meaning::kInstant:
        return Kind::kTimestamp;
      default:
        return Kind::kString;
    }
  }

  static bool has_top_bit_clear(const parquet::EncodedStatistics& known) {
    return known.has_max && !known.max().empty() && (known.max().back() & 0x80) == 0;
  }

  /// A null makes a null in every stored column under it. In a list, writers do not agree on what they count.
  bool is_never_null(const Column& column) const {
    if (column.shape != Column::Shape::kValue)
      return std::ranges::any_of(column.parts, [&](const Column& part) { return is_never_null(part); });
    return column.repeated == 0 && holds_everywhere(column, [](const parquet::EncodedStatistics& known) {
             return known.has_null_count && known.null_count == 0;
           });
  }

  bool holds_everywhere(const Column& column, bool (*claim)(const parquet::EncodedStatistics&)) const {
    for (int i = 0; i < footer_.num_row_groups(); ++i) {
      const auto known = footer_.RowGroup(i)->ColumnChunk(column.first_leaf)->encoded_statistics();
      if (known == nullptr || !claim(*known)) return false;
    }
    return true;
  }

  const parquet::FileMetaData& footer_;
};

}  // namespace

const Type* Module::row_type_of(const FileInfo& file, InputFile& input) const {
  try {
    const std::shared_ptr<parquet::FileMetaData> footer = read_footer(file, input);
    return TypeChooser(*footer).type_of(columns_of(*footer->schema()));
  } catch (const parquet::ParquetException& cause) {
    fail_unreadable(file, cause);
  }
}

}  // namespace pipec::rt::parquet_io
