#include "runtime/io/remote/remote.h"

#include "runtime/values/module_loader.h"

namespace pipec::rt {

FileSystem& remote_file_system(std::string_view scheme) {
  if (scheme == "hdfs") return *PIPE_MODULE_FUNCTION("remote", pipe_hdfs_file_system)();
  return *PIPE_MODULE_FUNCTION("remote", pipe_s3_file_system)();
}

}  // namespace pipec::rt
