#pragma once

#include <memory>
#include <string>

#include "runtime/io/fs/file_system.h"

namespace pipec::rt {

/// A new file of this machine. Saved files are synced anyway, so a large one bypasses the page cache and goes
/// to the disk while the job computes what follows.
std::unique_ptr<OutputFile> create_local_file(const std::string& path);
/// One that stays in the page cache.
std::unique_ptr<OutputFile> create_local_scratch_file(const std::string& path);

}  // namespace pipec::rt
