// Parquet stands on Arrow's library, which takes longer to load than a small job to run. So it is a module.
#pragma once

#include <memory>
#include <string_view>

#include "runtime/io/save/save.h"
#include "runtime/io/scan/file_source.h"

namespace pipec::rt {

class ParquetModule {
 public:
  virtual ~ParquetModule() = default;
  virtual std::unique_ptr<FileFormat> make_reader() const = 0;
  virtual std::unique_ptr<SaveFormat> make_writer(std::string_view compression) const = 0;
  virtual const Type* row_type_of(const FileInfo& file, InputFile& input) const = 0;
};

/// Loads it.
const ParquetModule& parquet_module();

extern "C" const ParquetModule* pipe_parquet_module();

}  // namespace pipec::rt
