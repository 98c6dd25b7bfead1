// `saveAsParquet`.
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <fmt/format.h>
#include <parquet/file_writer.h>

#include "runtime/io/arena.h"
#include "runtime/io/parquet/module/module.h"
#include "runtime/io/parquet/module/shredding.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt::parquet_io {
namespace {

// The library cuts pages only between calls, so it is handed slices whose ends depend on the rows alone.
constexpr std::size_t kSliceRows = 1024;
constexpr std::size_t kSliceBytes = 1 << 20;

constexpr std::int64_t kGroupRows = 128 << 10;
constexpr std::int64_t kGroupBytes = 16 << 20;
constexpr std::int64_t kPageBytes = 256 << 10;
/// A column with more distinct values than fit this is soon written plainly, and hashed no further.
constexpr std::int64_t kDictionaryBytes = 128 << 10;
constexpr std::size_t kBlockBytes = 256 << 10;

class FileStream : public arrow::io::OutputStream {
 public:
  explicit FileStream(OutputFile& file) : file_(&file) {}

  arrow::Status Write(const void* data, std::int64_t size) override {
    const std::string_view bytes(static_cast<const char*>(data), size);
    position_ += size;
    if (file_ == nullptr) return arrow::Status::OK();
    if (block_.size() + bytes.size() > kBlockBytes) write_block();
    if (bytes.size() > kBlockBytes) {
      file_->write(bytes);
    } else {
      block_ += bytes;
    }
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  void write_block() {
    file_->write(block_);
    block_.clear();
  }
  /// The library's writer finishes its file even when it is destroyed by an error.
  void discard_the_rest() { file_ = nullptr; }

 private:
  OutputFile* file_;
  std::string block_;
  std::int64_t position_ = 0;
};

/// Runs calls of the library, which has exceptions of its own.
template <typename Work>
void as_job_step(Work work) {
  try {
    work();
  } catch (const parquet::ParquetException& cause) {
    throw JobError(fmt::format("cannot write Parquet: {}", cause.what()));
  }
}

class ParquetWriter : public PartWriter {
 public:
  ParquetWriter(const Type* row_type, OutputFile& file, std::shared_ptr<parquet::WriterProperties> properties)
      : row_type_(row_type),
        shredding_(plan_shredding(row_type)),
        stream_(std::make_shared<FileStream>(file)),
        slice_(kSliceRows * row_type->words) {
    as_job_step([&] {
      writer_ = parquet::ParquetFileWriter::Open(stream_, shredding_.schema, std::move(properties));
    });
  }

  ~ParquetWriter() override { stream_->discard_the_rest(); }

  bool push(Batch batch) override {
    const std::size_t words = row_type_->words;
    for (std::size_t i = 0; i < batch.count; ++i) {
      Word* row = slice_.data() + slice_rows_++ * words;
      std::copy_n(batch.rows + i * words, words, row);
      slice_bytes_ += arena_.keep(row_type_, row);
      if (slice_rows_ == kSliceRows || slice_bytes_ >= kSliceBytes) as_job_step([&] { write_slice(); });
    }
    return true;
  }

  void finish() override {
    as_job_step([&] {
      if (slice_rows_ > 0) write_slice();
      writer_->Close();
    });
    stream_->write_block();
  }

 private:
  void write_slice() {
    if (group_ == nullptr || group_->num_rows() >= kGroupRows || group_bytes() >= kGroupBytes)
      group_ = writer_->AppendBufferedRowGroup();
    for (int i = 0; i < group_->num_columns(); ++i) {
      shredding_.strands[i].write({slice_.data(), slice_rows_}, row_type_->words, *group_->column(i));
    }
    slice_rows_ = 0;
    slice_bytes_ = 0;
    arena_.clear();
  }

  std::int64_t group_bytes() const {
    return group_->total_compressed_bytes() + group_->total_compressed_bytes_written() +
           group_->estimated_buffered_stats().value_bytes;
  }

  const Type* const row_type_;
  Shredding shredding_;
  std::shared_ptr<FileStream> stream_;
  std::unique_ptr<parquet::ParquetFileWriter> writer_;
  parquet::RowGroupWriter* group_ = nullptr;

  std::vector<Word> slice_;
  std::size_t slice_rows_ = 0;
  std::size_t slice_bytes_ = 0;
  Arena arena_;
};

parquet::Compression::type codec_named(std::string_view name) {
  if (name == "snappy") return parquet::Compression::SNAPPY;
  if (name == "gzip") return parquet::Compression::GZIP;
  if (name == "zstd") return parquet::Compression::ZSTD;
  if (name == "none" || name.empty()) return parquet::Compression::UNCOMPRESSED;
  throw JobError(
      fmt::format(R"(`compression` is "{}", but must be "snappy", "gzip", "zstd" or "none")", name));
}

class ParquetSaveFormat : public SaveFormat {
 public:
  explicit ParquetSaveFormat(std::string_view compression)
      : properties_(parquet::WriterProperties::Builder()
                        .memory_pool(arrow::system_memory_pool())  // The default one keeps giving pages back.
                        ->compression(codec_named(compression))
                        ->data_pagesize(kPageBytes)
                        ->dictionary_pagesize_limit(kDictionaryBytes)
                        ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
                        ->disable_write_page_index()
                        ->build()) {}

  std::string extension() const override { return ".parquet"; }
  bool is_text() const override { return false; }
  std::unique_ptr<PartWriter> open(const Type* row_type, OutputFile& file,
                                   bool /*starts_file*/) const override {
    return std::make_unique<ParquetWriter>(row_type, file, properties_);
  }

 private:
  std::shared_ptr<parquet::WriterProperties> properties_;
};

}  // namespace

std::unique_ptr<SaveFormat> Module::make_writer(std::string_view compression) const {
  return std::make_unique<ParquetSaveFormat>(compression);
}

}  // namespace pipec::rt::parquet_io
