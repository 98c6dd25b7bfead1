// Where files live. Paths are whole, scheme included, and every failure is a JobError that names the path.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pipec::rt {

struct FileInfo {
  enum class Kind : std::uint8_t { kMissing, kFile, kFolder, kStream };

  std::string path;
  Kind kind = Kind::kMissing;
  std::int64_t size = 0;
  std::int64_t modified = 0;   // In nanoseconds.
  std::uint64_t identity = 0;  // Survives a rename. Zero where there is no such thing.

  bool exists() const { return kind != Kind::kMissing; }
  bool is_folder() const { return kind == Kind::kFolder; }
};

class InputFile {
 public:
  virtual ~InputFile() = default;
  /// Reads exactly `size` bytes. Text is read forward in calls of about 128 KiB, after a few small probes.
  virtual void read_at(std::int64_t offset, char* into, std::size_t size) = 0;
  /// Announces that these bytes are about to be read in order, so that a remote file can fetch ahead.
  virtual void will_read(std::int64_t /*begin*/, std::int64_t /*end*/) {}
  /// Calls `fail_changed_file` if the file is no longer as it was when it was listed.
  virtual void check_unchanged() = 0;
  virtual bool is_thread_safe() const { return false; }
};

/// Unbuffered: write large blocks. A file that is destroyed before `close` is abandoned.
class OutputFile {
 public:
  virtual ~OutputFile() = default;
  virtual void write(std::string_view bytes) = 0;
  virtual void close() = 0;
};

/// Thread-safe.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual FileInfo stat(const std::string& path) = 0;
  /// The entries of a folder, hidden ones too, in any order. Each path is `folder/name`.
  virtual std::vector<FileInfo> list(const std::string& folder) = 0;
  virtual std::unique_ptr<InputFile> open(const FileInfo& file) = 0;

  /// Replaces any file that is there. Its folder has been made.
  virtual std::unique_ptr<OutputFile> create(const std::string& path) = 0;
  /// The same for a file that will soon be read and removed, and so need never reach a disk.
  virtual std::unique_ptr<OutputFile> create_scratch(const std::string& path) { return create(path); }
  /// Makes the folders above it too. It may do nothing where folders are only prefixes.
  virtual void make_folder(const std::string& path) = 0;
  /// Moves a file over any that is there, by copying if need be. The target appears whole or not at all.
  virtual void move(const std::string& from, const std::string& to) = 0;
  /// Removes a file, or a folder with all that it holds. A missing path is no error.
  virtual void remove(const std::string& path) = 0;

  /// Puts a folder at `to` in one step, and leaves what was there at `from`. Gives false if it cannot.
  virtual bool swap_in(const std::string& /*from*/, const std::string& /*to*/) { return false; }
  /// Makes a closed file, or a folder's list of names, outlast a power cut.
  virtual void sync(const std::string& /*path*/) {}
};

/// The file system of a path's scheme. An unknown scheme is an error.
FileSystem& file_system_of(std::string_view path);
FileSystem& local_file_system();
/// For "s3", "s3a" and "hdfs". It loads their module.
FileSystem& remote_file_system(std::string_view scheme);

[[noreturn]] void fail_changed_file(const std::string& path);

void for_each_block(InputFile& input, std::int64_t begin, std::int64_t end,
                    const std::function<void(std::string_view)>& visit);
std::string read_whole_file(FileSystem& files, const FileInfo& file);
void write_whole_file(FileSystem& files, const std::string& path, std::string_view content);

}  // namespace pipec::rt
