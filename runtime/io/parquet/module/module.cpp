#include "runtime/io/parquet/module/module.h"

namespace pipec::rt {

const ParquetModule* pipe_parquet_module() {
  static const parquet_io::Module module;
  return &module;
}

}  // namespace pipec::rt
