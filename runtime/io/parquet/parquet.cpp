#include "runtime/io/parquet/parquet.h"

#include "runtime/io/schema/schema.h"
#include "runtime/io/support.h"
#include "runtime/values/module_loader.h"

namespace pipec::rt {
const ParquetModule& parquet_module() {
  return *PIPE_MODULE_FUNCTION("parquet", pipe_parquet_module)();
}

Schema infer_parquet_schema(const FileInfo& file, InputFile& input) {
  return {parquet_module().row_type_of(file, input), "parquet"};
}

extern "C" void pipe_read_parquet(Reference* result, const Type* row_type, const ReadOptions* options,
                                  Site site) {
  *result = make_file_rdd("parquet", row_type, parquet_module().make_reader(), *options, site);
}

extern "C" void pipe_save_parquet(const Type* /*row_type*/, const Reference* rows, const SaveOptions* options,
                                  Site site) {
  const auto format =
      at_site(site, [&] { return parquet_module().make_writer(options->compression.view()); });
  save_rdd("saveAsParquet", node_of(*rows), *format, *options, site);
}

}  // namespace pipec::rt
