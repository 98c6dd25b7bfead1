#pragma once

#include <arrow/util/compression.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/io/parquet/module/file_builder.h"
#include "runtime/io/parquet/module/value_encoder.h"
#include "runtime/memory/budget.h"

namespace pipec::rt::parquet_io {

/// Serves all the columns of a file.
class PageCompressor {
 public:
  explicit PageCompressor(parquet::Compression::type kind);

  parquet::Compression::type kind() const { return kind_; }
  Buffer compress(std::string_view levels, std::string_view values, bool are_plain_integers);

 private:
  parquet::Compression::type kind_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::string joined_;
  Buffer compressed_;
};

/// Holds the compressed pages of one stored column of one row group, until the group is complete.
class ChunkWriter {
 public:
  ChunkWriter(const parquet::ColumnDescriptor& column, const Type* type, PageCompressor& compressor);

  void add(const Shreds& shreds);
  /// Pages end only here, so that they do not depend on how the rows were handed in. Gives the size so far.
  std::size_t end_slice();
  /// Gives the size that it wrote, before compression.
  std::int64_t finish(FileBuilder& file, parquet::ColumnChunkMetaDataBuilder& description);

 private:
  struct Page {
    Buffer bytes;
    std::size_t uncompressed_size;
    std::size_t entries;
    parquet::Encoding::type encoding;
  };

  void end_page();

  const parquet::ColumnDescriptor& column_;
  PageCompressor& compressor_;
  std::unique_ptr<ValueEncoder> values_;
  std::vector<Page> pages_;
  std::size_t size_of_pages_ = 0;
  std::size_t nulls_ = 0;

  // Of the page being filled.
  std::size_t entries_ = 0;
  std::vector<std::uint32_t> definitions_;
  std::vector<std::uint32_t> repetitions_;
};

}  // namespace pipec::rt::parquet_io
