#include "runtime/io/fs/file_system.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/io/fs/paths.h"
#include "runtime/io/support.h"
#include "runtime/memory/budget.h"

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

void for_each_block(InputFile& input, std::int64_t begin, std::int64_t end,
                    const std::function<void(std::string_view)>& visit) {
  constexpr std::int64_t kBlockBytes = 256 << 10;
  const Buffer block(kBlockBytes);
  input.will_read(begin, end);
  for (; begin < end; begin += kBlockBytes) {
    const std::size_t size = std::min(kBlockBytes, end - begin);
    input.read_at(begin, block.data<char>(), size);
    visit({block.data<char>(), size});
  }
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
