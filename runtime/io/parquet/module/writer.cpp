// `saveAsParquet`.
#include <fmt/format.h>

#include "runtime/io/parquet/module/chunk_writer.h"
#include "runtime/io/parquet/module/module.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt::parquet_io {
namespace {

// Pages and row groups end only between slices, whose ends depend on the rows alone.
constexpr std::size_t kSliceRows = 1024;
constexpr std::size_t kSliceBytes = 1 << 20;

constexpr std::size_t kGroupRows = 128 << 10;
constexpr std::size_t kGroupBytes = 16 << 20;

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
  ParquetWriter(const Type* row_type, OutputFile& file, const Properties& properties)
      : row_type_(row_type),
        shredding_(plan_shredding(row_type)),
        file_(file, shredding_.schema, properties),
        compressor_(properties->default_column_properties().compression()),
        leaf_at_offset_(row_type->words) {}

  bool push(Batch batch) override {
    for (const Type::Leaf& leaf : row_type_->leaves)
      leaf_at_offset_[leaf.offset] = {batch.rows + leaf.offset, leaf_at_offset_.size()};
    return add_all(batch.count);
  }

  bool takes_columns() const override { return true; }

  bool push_columns(ColumnBatch batch) override {
    for (const Type::Leaf& leaf : row_type_->leaves)
      leaf_at_offset_[leaf.offset] = {*batch.leaves++, static_cast<std::size_t>(leaf.type->words)};
    return add_all(batch.count);
  }

  void finish() override {
    as_job_step([&] {
      if (group_rows_ > 0) end_group();
      file_.finish();
    });
  }

 private:
  bool add_all(std::size_t rows) {
    as_job_step([&] {
      for (std::size_t first = 0, count = 0; first < rows; first += count) {
        count = take_for_slice(first, std::min(rows - first, kSliceRows - slice_rows_));
        add(first, count);
      }
    });
    return true;
  }

  /// Where all the rows fit, as they mostly do, one sum shows it.
  std::size_t take_for_slice(std::size_t first, std::size_t most) {
    std::size_t count = most;
    if (const std::size_t size = outer_bytes(first, most); slice_bytes_ + size < kSliceBytes) {
      slice_bytes_ += size;
    } else {
      for (count = 0; slice_bytes_ < kSliceBytes; ++count) slice_bytes_ += outer_bytes(first + count, 1);
    }
    slice_rows_ += count;
    return count;
  }

  std::size_t outer_bytes(std::size_t first, std::size_t count) const {
    std::size_t size = 0;
    for (const Type::Leaf& leaf : row_type_->references) {
      const Cells cells = leaf_at_offset_[leaf.offset];
      const bool is_text = leaf.type->kind == Kind::kString;
      for (std::size_t row = first; row < first + count; ++row)
        size += is_text ? as_string(cells[row]).size() : flat_size(leaf.type, cells[row]);
    }
    return size;
  }

  void add(std::size_t first, std::size_t count) {
    for (int i = 0; i < file_.schema().num_columns(); ++i) {
      Strand& strand = shredding_.strands[i];
      if (group_rows_ == 0) chunks_.emplace_back(*file_.schema().Column(i), strand.type(), compressor_);
      chunks_[i].add(strand.shred(leaf_at_offset_, first, count));
    }
    group_rows_ += count;
    if (slice_rows_ < kSliceRows && slice_bytes_ < kSliceBytes) return;

    slice_rows_ = slice_bytes_ = 0;
    std::size_t group_bytes = 0;
    for (ChunkWriter& chunk : chunks_) group_bytes += chunk.end_slice();
    if (group_rows_ >= kGroupRows || group_bytes >= kGroupBytes) end_group();
  }

  void end_group() {
    parquet::RowGroupMetaDataBuilder& group =
        file_.add_group(static_cast<std::int64_t>(std::exchange(group_rows_, 0)));
    std::int64_t size = 0;
    for (ChunkWriter& chunk : chunks_) size += chunk.finish(file_, *group.NextColumnChunk());
    group.Finish(size);
    chunks_.clear();
  }

  const Type* const row_type_;
  Shredding shredding_;
  FileBuilder file_;
  PageCompressor compressor_;
  std::vector<Cells> leaf_at_offset_;  // Of the rows being pushed.
  std::vector<ChunkWriter> chunks_;
  std::size_t group_rows_ = 0;
  std::size_t slice_rows_ = 0;
  std::size_t slice_bytes_ = 0;
};

class ParquetJoiner : public PartJoiner {
 public:
  ParquetJoiner(const Type* row_type, OutputFile& file, const Properties& properties)
      : file_(file, plan_shredding(row_type).schema, properties) {}

  void append(const FileInfo& part, InputFile& input) override {
    as_job_step([&] { file_.add_groups_of(part, input); });
  }
  void finish() override {
    as_job_step([&] { file_.finish(); });
  }

 private:
  FileBuilder file_;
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
      : properties_(parquet::WriterProperties::Builder().compression(codec_named(compression))->build()) {}

  std::string extension() const override { return ".parquet"; }
  bool compresses_itself() const override { return true; }
  std::unique_ptr<PartWriter> open(const Type* row_type, OutputFile& file,
                                   bool /*starts_file*/) const override {
    return std::make_unique<ParquetWriter>(row_type, file, properties_);
  }
  std::unique_ptr<PartJoiner> join(const Type* row_type, OutputFile& file) const override {
    return std::make_unique<ParquetJoiner>(row_type, file, properties_);
  }

 private:
  Properties properties_;
};

}  // namespace

std::unique_ptr<SaveFormat> Module::make_writer(std::string_view compression) const {
  return std::make_unique<ParquetSaveFormat>(compression);
}

}  // namespace pipec::rt::parquet_io
