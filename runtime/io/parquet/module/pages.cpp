#include "runtime/io/parquet/module/pages.h"

#include <arrow/io/interfaces.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "runtime/abi/error.h"
#include "runtime/abi/value.h"
#include "runtime/io/parquet/module/snappy.h"

namespace pipec::rt::parquet_io {
namespace {

using parquet::ParquetException;

constexpr std::int64_t kLeastRead = 64 << 10;

/// The most that all pages of a chunk can hold, by its footer and by the best that any codec does.
std::int64_t greatest_page_size(const parquet::ColumnChunkMetaData& chunk, std::int64_t size) {
  constexpr std::int64_t kGreatestRatio = 1 << 16;
  return std::clamp<std::int64_t>(chunk.total_uncompressed_size(), 0,
                                  std::min<std::int64_t>(size, INT32_MAX) * kGreatestRatio);
}

/// Lends out its one buffer, which is all that a page reader needs. It reads ahead only as far as the chunk's
/// end, but may be read past that, since early writers left a header out of the chunk's size.
class ChunkStream : public arrow::io::InputStream {
 public:
  ChunkStream(const OpenFile& file, std::int64_t begin, std::int64_t end)
      : input_(file.input), position_(begin), chunk_end_(end), file_end_(file.info.size) {
    input_.will_read(begin, end);
  }

  arrow::Result<std::string_view> Peek(std::int64_t size) override {
    // If the header is not within the chunk after all, the page reader asks for more.
    const bool is_first_try = size <= parquet::kDefaultPageHeaderSize && position_ < chunk_end_;
    return look(is_first_try ? std::min(size, chunk_end_ - position_) : size);
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    const std::string_view bytes = look(size);
    ahead_.remove_prefix(bytes.size());
    position_ += std::ssize(bytes);
    return std::make_shared<arrow::Buffer>(bytes);
  }
  arrow::Result<std::int64_t> Read(std::int64_t size, void* out) override {
    const std::shared_ptr<arrow::Buffer> bytes = *Read(size);
    std::memcpy(out, bytes->data(), bytes->size());
    return bytes->size();
  }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::string_view look(std::int64_t size) {
    size = std::min(size, file_end_ - position_);
    if (size > std::ssize(ahead_)) fill(size);
    return ahead_.substr(0, size);
  }

  void fill(std::int64_t least) {
    const std::size_t size = std::max(least, std::min(kLeastRead, chunk_end_ - position_));
    Buffer outgrown;
    if (size > buffer_.size()) outgrown = std::exchange(buffer_, Buffer(size + size / 8));
    if (!ahead_.empty()) std::memmove(buffer_.data(), ahead_.data(), ahead_.size());
    input_.read_at(position_ + std::ssize(ahead_), buffer_.data<char>() + ahead_.size(),
                   size - ahead_.size());
    ahead_ = {buffer_.data<char>(), size};
  }

  InputFile& input_;
  std::int64_t position_;
  const std::int64_t chunk_end_;
  const std::int64_t file_end_;
  Buffer buffer_;
  std::string_view ahead_;
};

/// No list or text in `size` bytes of the format's Thrift can be longer than they are.
parquet::ReaderProperties properties_for(std::int64_t size, arrow::MemoryPool* pool) {
  parquet::ReaderProperties properties(pool);
  properties.set_page_checksum_verification(true);
  const auto longest = static_cast<std::int32_t>(std::clamp<std::int64_t>(size, 1, INT32_MAX));
  properties.set_thrift_string_size_limit(longest);
  properties.set_thrift_container_size_limit(std::min(longest, parquet::kDefaultThriftContainerSizeLimit));
  return properties;
}

}  // namespace

void fail_unreadable(const FileInfo& file, const std::exception& cause) {
  const std::string_view text = cause.what();
  throw JobError(fmt::format("cannot read `{}` as Parquet: {}", file.path, text.substr(0, text.find('\n'))));
}

std::shared_ptr<parquet::FileMetaData> read_footer(const FileInfo& file, InputFile& input) {
  struct Trailer {
    std::uint32_t footer_size;
    char magic[4];
  };
  constexpr std::int64_t kFraming = sizeof(Trailer) + kMagic.size();
  if (file.size < kFraming) throw ParquetException(file.size == 0 ? "it is empty" : "it is too short");

  Trailer trailer;
  input.read_at(file.size - std::int64_t{sizeof trailer}, reinterpret_cast<char*>(&trailer), sizeof trailer);
  const std::string_view magic(trailer.magic, sizeof trailer.magic);
  if (magic == "PARE") throw ParquetException("it is encrypted");
  if (magic != kMagic) {
    input.read_at(0, trailer.magic, sizeof trailer.magic);
    throw ParquetException(magic == kMagic ? "it is cut off before its footer" : "it is in another format");
  }
  if (trailer.footer_size > file.size - kFraming) throw ParquetException("its footer is damaged");

  std::string footer(trailer.footer_size, '\0');
  input.read_at(file.size - std::int64_t{sizeof trailer} - trailer.footer_size, footer.data(), footer.size());
  return parquet::FileMetaData::Make(footer.data(), &trailer.footer_size,
                                     properties_for(trailer.footer_size, arrow::system_memory_pool()));
}

std::int64_t first_byte_of(const parquet::ColumnChunkMetaData& chunk) {
  const bool starts_with_dictionary = chunk.has_dictionary_page() && chunk.dictionary_page_offset() > 0 &&
                                      chunk.dictionary_page_offset() < chunk.data_page_offset();
  return starts_with_dictionary ? chunk.dictionary_page_offset() : chunk.data_page_offset();
}

Pages::Pages(const OpenFile& file, const parquet::RowGroupMetaData& group, int column) {
  const std::unique_ptr<parquet::ColumnChunkMetaData> chunk = group.ColumnChunk(column);
  if (chunk->crypto_metadata() != nullptr) throw ParquetException("it is encrypted");
  if (!chunk->file_path().empty()) throw ParquetException("its rows are in other files");
  const std::int64_t begin = first_byte_of(*chunk);
  const std::int64_t size = chunk->total_compressed_size();
  if (begin < 0 || begin > file.info.size || size < 0 || size > file.info.size - begin) {
    throw ParquetException("a column lies outside the file");
  }
  entries_ = chunk->num_values();
  const std::int64_t greatest_page = std::min<std::int64_t>(greatest_page_size(*chunk, size), INT32_MAX);
  page_pool_.allow(greatest_page);
  // Values that share their starts may each be as long as their page.
  value_pool_.allow(greatest_page * std::int64_t{kMostValuesAtOnce});
  decompresses_here_ = chunk->compression() == parquet::Compression::SNAPPY && has_vector_snappy();
  const bool ignores_flag =
      file.footer.writer_version().VersionLt(parquet::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION());
  reader_ = parquet::PageReader::Open(
      std::make_shared<ChunkStream>(file, begin, begin + size), chunk->num_values(),
      decompresses_here_ ? parquet::Compression::UNCOMPRESSED : chunk->compression(),
      properties_for(file.info.size, &page_pool_), *group.schema()->Column(column), ignores_flag);
}

const parquet::Page* Pages::next() {
  page_ = reader_->NextPage();
  if (page_ == nullptr) return nullptr;
  content_ = {page_->data(), static_cast<std::size_t>(page_->size())};
  if (page_->type() != parquet::PageType::DICTIONARY_PAGE &&
      static_cast<const parquet::DataPage&>(*page_).num_values() > entries_) {
    throw ParquetException("a page claims more values than its column has");
  }
  bool is_compressed = decompresses_here_;
  if (page_->type() == parquet::PageType::DATA_PAGE_V2) {
    const auto& page = static_cast<const parquet::DataPageV2&>(*page_);
    const std::int64_t levels =
        std::int64_t{page.repetition_levels_byte_length()} + page.definition_levels_byte_length();
    if (levels > page.size()) throw ParquetException("a page is shorter than its levels");
    content_ = content_.subspan(levels);
    is_compressed = is_compressed && page.is_compressed();
  }
  if (is_compressed && !content_.empty()) content_ = decompress(content_);
  return page_.get();
}

ByteSpan Pages::decompress(ByteSpan compressed) {
  const std::optional<std::size_t> size = take_snappy_size(compressed);
  if (size && *size <= INT32_MAX) {
    if (*size >= decompressed_.size()) decompressed_ = Buffer(*size + 1);
    const std::span out(decompressed_.data<std::uint8_t>(), *size);
    if (decompress_snappy(compressed, out)) return out;
  }
  throw ParquetException("a compressed page is damaged");
}

}  // namespace pipec::rt::parquet_io
