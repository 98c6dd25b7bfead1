#include "runtime/io/fs/file_system.h"

#include <fmt/format.h>

#include "runtime/io/fs/paths.h"
#include "runtime/io/support.h"

namespace pipec::rt {

FileSystem& file_system_of(std::string_view path) {
  const std::string_view scheme = scheme_of(path);
  if (scheme.empty()) return local_file_system();
  if (scheme == "s3" || scheme == "s3a" || scheme == "hdfs") return remote_file_system(scheme);
  fail_with_hint(fmt::format("paths that start with `{}://` are not supported", scheme),
                 "the schemes are file://, s3://, s3a:// and hdfs://");
}

void fail_changed_file(const std::string& path) {
  fail_with_hint(path + " changed while the job was running",
                 "read a copy of a file that is still being written");
}

std::string read_whole_file(FileSystem& files, const FileInfo& file) {
  std::string content(file.size, '\0');
  if (file.size > 0) files.open(file)->read_at(0, content.data(), content.size());
  return content;
}

void write_whole_file(FileSystem& files, const std::string& path, std::string_view content) {
  const std::unique_ptr<OutputFile> file = files.create(path);
  file->write(content);
  file->close();
}

}  // namespace pipec::rt
