#include "runtime/io/parquet/module/file_builder.h"

#include <parquet/file_writer.h>

#include <map>

#include "runtime/io/parquet/module/pages.h"

namespace pipec::rt::parquet_io {
namespace {

/// Gathers headers and small pages into blocks.
class FileStream : public arrow::io::OutputStream {
 public:
  explicit FileStream(OutputFile& file) : file_(file) {}

  arrow::Status Write(const void* data, std::int64_t size) override {
    const std::string_view bytes(static_cast<const char*>(data), size);
    position_ += size;
    if (block_.size() + bytes.size() < kBlockBytes) {
      block_ += bytes;
    } else {
      write_block();
      file_.write(bytes);
    }
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Flush() override {
    write_block();
    return arrow::Status::OK();
  }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  static constexpr std::size_t kBlockBytes = 64 << 10;

  void write_block() {
    file_.write(block_);
    block_.clear();
  }

  OutputFile& file_;
  std::string block_;
  std::int64_t position_ = 0;
};

void copy_description(const parquet::ColumnChunkMetaData& chunk, std::int64_t shift,
                      parquet::ColumnChunkMetaDataBuilder& copy) {
  std::map<parquet::Encoding::type, std::int32_t> dictionary_pages;
  std::map<parquet::Encoding::type, std::int32_t> data_pages;
  for (const auto& [type, encoding, count] : chunk.encoding_stats()) {
    (type == parquet::PageType::DICTIONARY_PAGE ? dictionary_pages : data_pages)[encoding] = count;
  }
  if (const auto statistics = chunk.encoded_statistics()) {
    statistics->set_is_signed(copy.descr()->sort_order() == parquet::SortOrder::SIGNED);
    copy.SetStatistics(*statistics);
  }
  const bool has_dictionary = chunk.has_dictionary_page();
  copy.Finish(chunk.num_values(), has_dictionary ? chunk.dictionary_page_offset() + shift : 0,
              /*index_page_offset=*/-1, chunk.data_page_offset() + shift, chunk.total_compressed_size(),
              chunk.total_uncompressed_size(), has_dictionary,
              /*dictionary_fallback=*/data_pages.size() > 1, dictionary_pages, data_pages);
}

}  // namespace

FileBuilder::FileBuilder(OutputFile& file, parquet::schema::NodePtr schema, Properties properties)
    : stream_(std::make_shared<FileStream>(file)) {
  schema_.Init(std::move(schema));
  footer_ = parquet::FileMetaDataBuilder::Make(&schema_, std::move(properties));
  PARQUET_THROW_NOT_OK(stream_->Write(kMagic));
}

parquet::RowGroupMetaDataBuilder& FileBuilder::add_group(std::int64_t rows) {
  parquet::RowGroupMetaDataBuilder& group = *footer_->AppendRowGroup();
  group.set_num_rows(rows);
  return group;
}

void FileBuilder::add_groups_of(const FileInfo& file, InputFile& input) {
  const std::shared_ptr<parquet::FileMetaData> footer = read_footer(file, input);
  const std::int64_t begin = std::ssize(kMagic);
  const std::int64_t shift = *stream_->Tell() - begin;
  std::int64_t end = begin;
  for (int i = 0; i < footer->num_row_groups(); ++i) {
    const std::unique_ptr<parquet::RowGroupMetaData> group = footer->RowGroup(i);
    parquet::RowGroupMetaDataBuilder& copy = add_group(group->num_rows());
    for (int column = 0; column < group->num_columns(); ++column) {
      const std::unique_ptr<parquet::ColumnChunkMetaData> chunk = group->ColumnChunk(column);
      copy_description(*chunk, shift, *copy.NextColumnChunk());
      end += chunk->total_compressed_size();
    }
    copy.Finish(group->total_byte_size());
  }
  for_each_block(input, begin, end,
                 [&](std::string_view bytes) { PARQUET_THROW_NOT_OK(stream_->Write(bytes)); });
}

void FileBuilder::finish() {
  parquet::WriteFileMetaData(*footer_->Finish(), stream_.get());
  PARQUET_THROW_NOT_OK(stream_->Flush());
}

}  // namespace pipec::rt::parquet_io
