#include "runtime/io/parquet/module/chunk_reader.h"

#include <parquet/encoding.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "runtime/io/parquet/module/dictionary.h"
#include "runtime/io/parquet/module/pages.h"

namespace pipec::rt::parquet_io {
namespace {

using parquet::Encoding;
using parquet::ParquetException;

/// Rows with long lists are read few at a time.
constexpr std::int64_t kBatchEntries = 32 << 10;

[[noreturn]] void fail_short_column() {
  throw ParquetException("a column holds fewer values than it claims");
}

/// The library's decoder for any encoding but a dictionary's.
class StoredValues {
 public:
  StoredValues(const parquet::ColumnDescriptor& column, arrow::MemoryPool& pool)
      : column_(column), pool_(pool) {}

  void start_page(Encoding::type encoding, int count, ByteSpan content) {
    plain_ = content;
    const parquet::Type::type physical = column_.physical_type();
    is_plain_ = encoding == Encoding::PLAIN && (is_number(physical) || physical == parquet::Type::BYTE_ARRAY);
    if (is_plain_) return;
    if (decoder_ == nullptr || encoding != decoder_->encoding()) {
      decoder_ = parquet::MakeDecoder(physical, encoding, &column_, &pool_);
      if (decoder_ == nullptr) throw ParquetException("a page's encoding does not suit its column");
    }
    decoder_->SetData(count, content.data(), static_cast<int>(content.size()));
  }

  /// As Conversion::convert takes them, and valid until the next call.
  const void* read(std::size_t count) {
    if (is_plain_ && is_number(column_.physical_type()))
      return take_plain(count * parquet::GetTypeByteSize(column_.physical_type()));
    storage_.resize(std::max(storage_.size(), count));
    switch (column_.physical_type()) {
      case parquet::Type::BOOLEAN:
        return read_as<parquet::BooleanType>(count);
      case parquet::Type::INT32:
        return read_as<parquet::Int32Type>(count);
      case parquet::Type::INT64:
        return read_as<parquet::Int64Type>(count);
      case parquet::Type::INT96:
        return read_as<parquet::Int96Type>(count);
      case parquet::Type::FLOAT:
        return read_as<parquet::FloatType>(count);
      case parquet::Type::DOUBLE:
        return read_as<parquet::DoubleType>(count);
      case parquet::Type::BYTE_ARRAY:
        return is_plain_ ? read_plain_bytes(count) : read_as<parquet::ByteArrayType>(count);
      default:
        return read_fixed_bytes(count);
    }
  }

 private:
  static bool is_number(parquet::Type::type physical) {
    return physical == parquet::Type::INT32 || physical == parquet::Type::INT64 ||
           physical == parquet::Type::FLOAT || physical == parquet::Type::DOUBLE;
  }

  const void* take_plain(std::size_t size) {
    if (size > plain_.size()) fail_short_column();
    return std::exchange(plain_, plain_.subspan(size)).data();
  }

  template <typename Physical>
  const void* read_as(std::size_t count) {
    return decode<Physical>(reinterpret_cast<Physical::c_type*>(storage_.data()), count);
  }

  template <typename Physical>
  const void* decode(Physical::c_type* values, std::size_t count) {
    const int wanted = static_cast<int>(count);
    if (dynamic_cast<parquet::TypedDecoder<Physical>&>(*decoder_).Decode(values, wanted) != wanted)
      fail_short_column();
    return values;
  }

  /// Each length tells where the next lies, so the processor cannot fetch ahead by itself.
  const void* read_plain_bytes(std::size_t count) {
    constexpr std::size_t kAhead = 1024;
    const std::uint8_t* at = plain_.data();
    const std::uint8_t* const end = at + plain_.size();
    for (parquet::ByteArray& value : std::span(storage_).first(count)) {
      std::uint32_t size = 0;
      if (std::cmp_less(end - at, sizeof size)) fail_short_column();
      __builtin_prefetch(at + kAhead);
      std::memcpy(&size, at, sizeof size);
      at += sizeof size;
      if (size > end - at) fail_short_column();
      value = {size, std::exchange(at, at + size)};
    }
    plain_ = {at, end};
    return storage_.data();
  }

  const void* read_fixed_bytes(std::size_t count) {
    fixed_.resize(count);
    decode<parquet::FLBAType>(fixed_.data(), count);
    for (std::size_t i = 0; i < count; ++i)
      storage_[i] = {static_cast<std::uint32_t>(column_.type_length()), fixed_[i].ptr};
    return storage_.data();
  }

  const parquet::ColumnDescriptor& column_;
  arrow::MemoryPool& pool_;
  bool is_plain_ = false;  // The page is read here, without the library.
  ByteSpan plain_;
  std::unique_ptr<parquet::Decoder> decoder_;
  std::vector<parquet::ByteArray> storage_;  // The largest of the stored types.
  std::vector<parquet::FixedLenByteArray> fixed_;
};

void append_levels(parquet::LevelDecoder& decoder, std::size_t count, std::vector<Level>& levels) {
  levels.resize(levels.size() + count);
  if (std::cmp_not_equal(decoder.Decode(static_cast<int>(count), levels.data() + levels.size() - count),
                         count))
    fail_short_column();
}

}  // namespace

class ChunkReader::State {
 public:
  State(const OpenFile& file, const parquet::RowGroupMetaData& group, int column,
        std::optional<Conversion> conversion)
      : column_(*group.schema()->Column(column)),
        conversion_(conversion),
        pages_(file, group, column),
        stored_(column_, pages_.value_pool()),
        most_rows_(1 + kBatchEntries / std::max<std::int64_t>(pages_.entries() / group.num_rows(), 1)) {}

  bool is_dense() const { return is_dense_; }

  std::size_t prepare(std::size_t wanted) {
    if (is_repeated()) return std::min(wanted, most_rows_);
    if (!has_entries()) fail_short_column();
    return std::min(wanted, entries_left_);
  }

  void read_dense(std::size_t rows, const Target& target) {
    entries_left_ -= rows;
    if (conversion_) read_values(rows, target);
  }

  void read_entries(std::size_t rows, Arena& arena, Entries& entries) {
    entries.definitions.clear();
    entries.repetitions.clear();
    entries.values.clear();
    entries.misfits.clear();
    if (!is_repeated()) return append_entries(rows, arena, entries);

    // A row ends only where the next starts, perhaps pages later.
    std::size_t started = 0;
    while (has_entries()) {
      if (repetitions_taken_ == repetitions_ahead_.size()) {
        repetitions_ahead_.clear();
        repetitions_taken_ = 0;
        append_levels(repetitions_, std::min(kMostValuesAtOnce, entries_left_), repetitions_ahead_);
      }
      const std::span ahead = std::span(repetitions_ahead_).subspan(repetitions_taken_);
      std::size_t count = 0;
      for (; count < ahead.size() && started + (ahead[count] == 0) <= rows; ++count)
        started += ahead[count] == 0;
      entries.repetitions.insert(entries.repetitions.end(), ahead.data(), ahead.data() + count);
      repetitions_taken_ += count;
      append_entries(count, arena, entries);
      if (count < ahead.size()) break;
    }
    if (started < rows || entries.repetitions.front() != 0) fail_short_column();
  }

 private:
  bool is_repeated() const { return column_.max_repetition_level() > 0; }

  bool has_entries() {
    while (entries_left_ == 0) {
      const parquet::Page* page = pages_.next();
      if (page == nullptr) return false;
      if (page->type() == parquet::PageType::DICTIONARY_PAGE) {
        read_dictionary(static_cast<const parquet::DictionaryPage&>(*page));
      } else {
        start_page(static_cast<const parquet::DataPage&>(*page));
      }
    }
    return true;
  }

  void read_dictionary(const parquet::DictionaryPage& page) {
    if (!conversion_) return;
    if (page.num_values() > std::ssize(pages_.content()) * 8) fail_short_column();
    stored_.start_page(Encoding::PLAIN, page.num_values(), pages_.content());
    dictionary_.emplace(*conversion_, stored_.read(page.num_values()), page.num_values());
  }

  void start_page(const parquet::DataPage& page) {
    entries_left_ = page.num_values();
    if (entries_left_ == 0) return;
    ByteSpan content = pages_.content();
    const ByteSpan definitions = page.type() == parquet::PageType::DATA_PAGE
                                     ? start_levels(static_cast<const parquet::DataPageV1&>(page), content)
                                     : start_levels(static_cast<const parquet::DataPageV2&>(page));
    is_dense_ = !is_repeated() && (column_.max_definition_level() == 0 || are_all_defined(definitions));
    if (!conversion_) return;
    uses_dictionary_ =
        page.encoding() == Encoding::RLE_DICTIONARY || page.encoding() == Encoding::PLAIN_DICTIONARY;
    if (!uses_dictionary_) return stored_.start_page(page.encoding(), page.num_values(), content);
    if (!dictionary_) throw ParquetException("a column lacks its dictionary");
    dictionary_->start_page(content);
  }

  // These two give the runs of definition levels.

  ByteSpan start_levels(const parquet::DataPageV1& page, ByteSpan& content) {
    const auto start = [&](parquet::LevelDecoder& decoder, Encoding::type encoding,
                           Level greatest) -> ByteSpan {
      if (greatest == 0) return {};
      const int size = decoder.SetData(encoding, greatest, page.num_values(), content.data(),
                                       static_cast<int>(content.size()));
      const ByteSpan levels = std::exchange(content, content.subspan(size)).first(size);
      return encoding == Encoding::RLE ? levels.subspan(sizeof(std::uint32_t)) : ByteSpan();
    };
    start(repetitions_, page.repetition_level_encoding(), column_.max_repetition_level());
    return start(definitions_, page.definition_level_encoding(), column_.max_definition_level());
  }

  ByteSpan start_levels(const parquet::DataPageV2& page) {
    const ByteSpan runs(page.data() + page.repetition_levels_byte_length(),
                        page.definition_levels_byte_length());
    if (is_repeated())
      repetitions_.SetDataV2(page.repetition_levels_byte_length(), column_.max_repetition_level(),
                             page.num_values(), page.data());
    if (column_.max_definition_level() > 0)
      definitions_.SetDataV2(page.definition_levels_byte_length(), column_.max_definition_level(),
                             page.num_values(), runs.data());
    return runs;
  }

  bool are_all_defined(ByteSpan runs) const {
    const auto greatest = static_cast<unsigned>(column_.max_definition_level());
    if (runs.empty()) return false;
    const Run run = take_run(runs, std::bit_width(greatest));
    return run.packed == nullptr && run.value == greatest && run.length >= entries_left_;
  }

  void read_values(std::size_t count, const Target& target) {
    if (uses_dictionary_) return dictionary_->read(count, target);
    conversion_->convert(stored_.read(count), count, target);
  }

  void append_entries(std::size_t count, Arena& arena, Entries& entries) {
    append_levels(definitions_, count, entries.definitions);
    entries_left_ -= count;
    const std::size_t values =
        std::ranges::count(std::span(entries.definitions).last(count), column_.max_definition_level());
    if (!conversion_ || values == 0) return;

    const std::size_t words = conversion_->type()->words;
    const std::size_t values_before = entries.values.size() / words;
    const std::size_t misfits_before = entries.misfits.size();
    entries.values.resize((values_before + values) * words);
    Word* out = entries.values.data() + values_before * words;
    read_values(values, {out, words, arena, entries.misfits});
    for (Misfit& misfit : std::span(entries.misfits).subspan(misfits_before)) misfit.index += values_before;
    if (is_repeated() && !uses_dictionary_) arena.keep_strings(conversion_->type(), out, values);
  }

  const parquet::ColumnDescriptor& column_;
  const std::optional<Conversion> conversion_;
  Pages pages_;
  StoredValues stored_;
  const std::size_t most_rows_;
  std::optional<Dictionary> dictionary_;

  // Of the page being read.
  std::size_t entries_left_ = 0;
  bool is_dense_ = false;
  bool uses_dictionary_ = false;
  parquet::LevelDecoder definitions_;
  parquet::LevelDecoder repetitions_;
  std::vector<Level> repetitions_ahead_;
  std::size_t repetitions_taken_ = 0;
};

ChunkReader::ChunkReader(const OpenFile& file, const parquet::RowGroupMetaData& group, int column,
                         std::optional<Conversion> conversion)
    : state_(std::make_unique<State>(file, group, column, conversion)) {}

ChunkReader::~ChunkReader() = default;

std::size_t ChunkReader::prepare(std::size_t wanted) {
  return state_->prepare(wanted);
}

bool ChunkReader::is_dense() const {
  return state_->is_dense();
}

void ChunkReader::read_values(std::size_t rows, const Target& target) {
  state_->read_dense(rows, target);
}

void ChunkReader::read_entries(std::size_t rows, Arena& arena, Entries& entries) {
  state_->read_entries(rows, arena, entries);
}

}  // namespace pipec::rt::parquet_io
