// The bytes of a Parquet file: its footer, and the decompressed pages of one column of one row group.
#pragma once

#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/metadata.h>

#include <cstdint>
#include <memory>
#include <span>

#include "runtime/io/fs/file_system.h"
#include "runtime/io/parquet/module/padded_pool.h"
#include "runtime/memory/budget.h"

namespace pipec::rt::parquet_io {

using ByteSpan = std::span<const std::uint8_t>;

inline constexpr std::string_view kMagic = "PAR1";
inline constexpr std::size_t kMostValuesAtOnce = 2048;

/// The library reports damage by exceptions, and so does this module. Turns one into the error that users
/// see.
[[noreturn]] void fail_unreadable(const FileInfo& file, const std::exception& cause);

std::shared_ptr<parquet::FileMetaData> read_footer(const FileInfo& file, InputFile& input);

std::int64_t first_byte_of(const parquet::ColumnChunkMetaData& chunk);

/// What all readers of one piece of a file share.
struct OpenFile {
  const FileInfo& info;
  InputFile& input;
  const parquet::FileMetaData& footer;
};

class Pages {
 public:
  Pages(const OpenFile& file, const parquet::RowGroupMetaData& group, int column);

  /// Null at the end. A page, and its `content`, are valid until the next.
  const parquet::Page* next();
  /// The page's bytes, decompressed and padded, after any levels that a version 2 page keeps apart.
  ByteSpan content() const { return content_; }
  /// In all pages.
  std::int64_t entries() const { return entries_; }
  /// For the library's decoders.
  arrow::MemoryPool& value_pool() { return value_pool_; }

 private:
  ByteSpan decompress(ByteSpan compressed);

  PaddedPool page_pool_;
  PaddedPool value_pool_;
  std::int64_t entries_;
  bool decompresses_here_;
  std::unique_ptr<parquet::PageReader> reader_;
  std::shared_ptr<parquet::Page> page_;
  Buffer decompressed_;
  ByteSpan content_;
};

}  // namespace pipec::rt::parquet_io
