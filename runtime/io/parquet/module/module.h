#pragma once

#include "runtime/io/parquet/parquet.h"

namespace pipec::rt::parquet_io {

class Module : public ParquetModule {
 public:
  std::unique_ptr<FileFormat> make_reader() const override;
  std::unique_ptr<SaveFormat> make_writer(std::string_view compression) const override;
  const Type* row_type_of(const FileInfo& file, InputFile& input) const override;
};

}  // namespace pipec::rt::parquet_io
