#include "runtime/io/preload.h"

#include "runtime/io/parquet/parquet.h"
#include "runtime/io/support.h"

namespace pipec::rt {

std::jthread preload_for_native(std::string_view symbol) {
  if (symbol != "pipe_read_parquet" && symbol != "pipe_save_parquet") return {};
  return std::jthread([] { try_to(parquet_module); });
}

}  // namespace pipec::rt
