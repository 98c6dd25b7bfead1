// S3 and HDFS stand on Arrow's file systems, which are slow to load. So they are a module.
#pragma once

#include "runtime/io/fs/file_system.h"

namespace pipec::rt {

extern "C" FileSystem* pipe_s3_file_system();
extern "C" FileSystem* pipe_hdfs_file_system();

}  // namespace pipec::rt
