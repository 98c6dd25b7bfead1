#include "runtime/io/parquet/module/chunk_writer.h"

#include <arrow/buffer.h>
#include <arrow/memory_pool.h>
#include <parquet/column_page.h>
#include <parquet/column_writer.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/io/parquet/module/runs.h"
#include "runtime/io/parquet/module/snappy_integers.h"

namespace pipec::rt::parquet_io {
namespace {

using parquet::Encoding;

constexpr std::size_t kPageBytes = 256 << 10;
constexpr std::size_t kPageEntries = 32 << 10;
/// So little is written again plainly when a dictionary fails, so that the chunk has none.
constexpr std::size_t kMostRewrittenBytes = 2 << 20;
/// The library's own choice, 9, takes several times as long to save a few percent.
constexpr int kGzipLevel = 3;

void append_levels(std::string& bytes, std::vector<std::uint32_t>& levels, unsigned greatest) {
  if (greatest == 0) return;
  std::string runs;
  append_runs(runs, levels, std::bit_width(greatest));
  levels.clear();
  const auto size = static_cast<std::uint32_t>(runs.size());
  bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(runs);
}

}  // namespace

PageCompressor::PageCompressor(parquet::Compression::type kind)
    : kind_(kind),
      codec_(kind == parquet::Compression::GZIP ? parquet::GetCodec(kind, kGzipLevel)
                                                : parquet::GetCodec(kind)) {}

Buffer PageCompressor::compress(std::string_view levels, std::string_view values, bool are_plain_integers) {
  std::string_view page = levels.empty() ? values : joined_.assign(levels).append(values);
  if (page.size() > INT32_MAX)
    throw parquet::ParquetException("a row is larger than the format's limit of 2 GiB");
  if (codec_ != nullptr) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(page.data());
    const std::int64_t room = codec_->MaxCompressedLen(std::ssize(page), bytes);
    if (std::cmp_less(compressed_.size(), room)) compressed_ = Buffer(room + room / 2);
    std::size_t size = 0;
    if (kind_ == parquet::Compression::SNAPPY && are_plain_integers && differ_in_low_bytes(values)) {
      size = compress_snappy_integers(page, values.size() / sizeof(Word), compressed_.data<char>());
    } else {
      PARQUET_ASSIGN_OR_THROW(
          size, codec_->Compress(std::ssize(page), bytes, room, compressed_.data<std::uint8_t>()));
    }
    page = {compressed_.data<char>(), size};
  }
  Buffer kept(page.size());
  page.copy(kept.data<char>(), page.size());
  return kept;
}

ChunkWriter::ChunkWriter(const parquet::ColumnDescriptor& column, const Type* type,
                         PageCompressor& compressor)
    : column_(column), compressor_(compressor), values_(ValueEncoder::make(type)) {}

void ChunkWriter::add(const Shreds& shreds) {
  if (column_.max_definition_level() > 0)
    definitions_.insert(definitions_.end(), shreds.definitions, shreds.definitions + shreds.entries);
  if (column_.max_repetition_level() > 0)
    repetitions_.insert(repetitions_.end(), shreds.repetitions, shreds.repetitions + shreds.entries);
  entries_ += shreds.entries;
  nulls_ += shreds.entries - shreds.count;
  values_->add(shreds);
}

std::size_t ChunkWriter::end_slice() {
  if (values_->uses_dictionary() && !values_->dictionary_pays()) {
    if (!pages_.empty() || values_->plain_bytes() > kMostRewrittenBytes) end_page();
    values_->stop_dictionary();
  }
  if (entries_ >= kPageEntries || values_->page_bytes() >= kPageBytes) end_page();
  return size_of_pages_ + values_->page_bytes();
}

void ChunkWriter::end_page() {
  if (entries_ == 0) return;
  std::string levels;
  append_levels(levels, repetitions_, column_.max_repetition_level());
  append_levels(levels, definitions_, column_.max_definition_level());
  // Some readers refuse an empty dictionary, so a page of nulls alone does without.
  const bool has_no_values = values_->uses_dictionary() && values_->dictionary_size() == 0;
  if (has_no_values) values_->stop_dictionary();
  const std::string_view values = values_->end_page();
  const bool are_plain_integers =
      !values_->uses_dictionary() && column_.physical_type() == parquet::Type::INT64;
  pages_.push_back({compressor_.compress(levels, values, are_plain_integers), levels.size() + values.size(),
                    std::exchange(entries_, 0),
                    values_->uses_dictionary() ? Encoding::RLE_DICTIONARY : Encoding::PLAIN});
  size_of_pages_ += pages_.back().bytes.size();
}

std::int64_t ChunkWriter::finish(FileBuilder& file, parquet::ColumnChunkMetaDataBuilder& description) {
  end_page();
  const auto writer = parquet::PageWriter::Open(file.stream(), compressor_.kind(), &description, -1, -1,
                                                arrow::system_memory_pool());
  const bool has_dictionary = pages_.front().encoding == Encoding::RLE_DICTIONARY;
  std::int64_t size = 0;
  if (has_dictionary) {
    size += writer->WriteDictionaryPage(
        {arrow::Buffer::FromString(values_->dictionary_page()), values_->dictionary_size(), Encoding::PLAIN});
  }
  for (const Page& page : pages_) {
    size += writer->WriteDataPage(parquet::DataPageV1(
        std::make_shared<arrow::Buffer>(page.bytes.data<std::uint8_t>(), page.bytes.size()),
        static_cast<std::int32_t>(page.entries), page.encoding, Encoding::RLE, Encoding::RLE,
        static_cast<std::int64_t>(page.uncompressed_size)));
  }
  parquet::EncodedStatistics statistics;
  values_->set_bounds(statistics);
  statistics.set_null_count(static_cast<std::int64_t>(nulls_))
      .ApplyStatSizeLimits(parquet::DEFAULT_MAX_STATISTICS_SIZE);
  description.SetStatistics(statistics);
  writer->Close(has_dictionary, /*fallback=*/has_dictionary && !values_->uses_dictionary());
  return size;
}

}  // namespace pipec::rt::parquet_io
