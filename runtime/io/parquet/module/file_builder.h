#pragma once

#include <arrow/io/interfaces.h>
#include <parquet/metadata.h>
#include <parquet/properties.h>

#include <memory>

#include "runtime/io/fs/file_system.h"

namespace pipec::rt::parquet_io {

using Properties = std::shared_ptr<parquet::WriterProperties>;

/// A file being written: its framing, and the footer that describes what is put in between.
class FileBuilder {
 public:
  FileBuilder(OutputFile& file, parquet::schema::NodePtr schema, Properties properties);

  const parquet::SchemaDescriptor& schema() const { return schema_; }
  const std::shared_ptr<arrow::io::OutputStream>& stream() const { return stream_; }
  parquet::RowGroupMetaDataBuilder& add_group(std::int64_t rows);
  /// Adds the row groups of a file that was built in the same way.
  void add_groups_of(const FileInfo& file, InputFile& input);
  void finish();

 private:
  parquet::SchemaDescriptor schema_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  std::shared_ptr<arrow::io::OutputStream> stream_;
};

}  // namespace pipec::rt::parquet_io
