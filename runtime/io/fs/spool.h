// A pipe can be read only once, so it is copied to a file without a name, which lasts as long as the process.
#pragma once

#include <memory>
#include <string>

#include "runtime/io/fs/file_system.h"

namespace pipec::rt {

/// For pipes and devices, and for files such as those of /proc, which have content but no size.
bool needs_spool(const FileInfo& file);

/// Drains the stream, the first time that it is named. Other ranks on this machine can open the copy too.
FileInfo spool(const FileInfo& stream);

[[noreturn]] void fail_lost_pipe(const std::string& path);

std::unique_ptr<InputFile> open_spool(const FileInfo& copy, const std::string& stream_path);

}  // namespace pipec::rt
