#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "runtime/io/fs/descriptor.h"
#include "runtime/io/fs/file_system.h"
#include "runtime/io/fs/local_output.h"
#include "runtime/io/fs/paths.h"

namespace pipec::rt {
namespace {

FileInfo describe(std::string path, const struct stat& status) {
  using enum FileInfo::Kind;
  const FileInfo::Kind kind = S_ISREG(status.st_mode) ? kFile : S_ISDIR(status.st_mode) ? kFolder : kStream;
  return {.path = std::move(path),
          .kind = kind,
          .size = status.st_size,
          .modified = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec,
          .identity = status.st_ino};
}

FileInfo look_up(int folder, const char* name, std::string path) {
  struct stat status;
  if (fstatat(folder, name, &status, 0) == 0) return describe(std::move(path), status);
  if (errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG) fail_with_errno("read", path);
  return {.path = std::move(path)};
}

void check(std::error_code error, std::string_view verb, const std::string& path) {
  errno = error.value();
  if (error) fail_with_errno(verb, path);
}

/// What replaces a private file or folder must be as private.
void inherit_access(const std::string& replacement, const std::string& replaced) {
  struct stat old;
  struct stat fresh;
  if (stat(replaced.c_str(), &old) != 0 || stat(replacement.c_str(), &fresh) != 0) return;
  mode_t mode = old.st_mode & ALLPERMS;
  if (S_ISDIR(old.st_mode) != S_ISDIR(fresh.st_mode)) {
    const mode_t readers = mode & (S_IRGRP | S_IROTH);
    mode = fresh.st_mode & (S_IRWXU | readers | readers >> 2);
  }
  if (old.st_gid != fresh.st_gid && chown(replacement.c_str(), -1, old.st_gid) != 0) mode &= ~S_IRWXG;
  chmod(replacement.c_str(), mode);
}

class LocalInput final : public InputFile {
 public:
  explicit LocalInput(FileInfo info)
      : info_(std::move(info)), file_(Descriptor::open(info_.path, O_RDONLY, "read")) {}

  void read_at(std::int64_t offset, char* into, std::size_t size) override {
    while (size > 0) {
      const ssize_t got = TEMP_FAILURE_RETRY(pread(file_.get(), into, size, offset));
      if (got < 0) fail_with_errno("read", info_.path);
      if (got == 0) fail_changed_file(info_.path);
      offset += got;
      into += got;
      size -= got;
    }
  }

  bool is_thread_safe() const override { return true; }

  void check_unchanged() override {
    struct stat status;
    if (fstat(file_.get(), &status) != 0) fail_with_errno("read", info_.path);
    const FileInfo now = describe({}, status);
    if (now.size != info_.size || now.modified != info_.modified) fail_changed_file(info_.path);
  }

 private:
  FileInfo info_;
  Descriptor file_;
};

class LocalFileSystem final : public FileSystem {
 public:
  FileInfo stat(const std::string& path) override { return look_up(AT_FDCWD, path.c_str(), path); }

  std::vector<FileInfo> list(const std::string& folder) override {
    const std::unique_ptr<DIR, int (*)(DIR*)> entries(opendir(or_current(folder).c_str()), closedir);
    if (!entries) fail_with_errno("list", folder);
    std::vector<FileInfo> found;
    while (const dirent* entry = (errno = 0, readdir(entries.get()))) {
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      found.push_back(look_up(dirfd(entries.get()), entry->d_name, join_path(folder, name)));
    }
    if (errno != 0) fail_with_errno("list", folder);
    return found;
  }

  std::unique_ptr<InputFile> open(const FileInfo& file) override {
    return std::make_unique<LocalInput>(file);
  }

  std::unique_ptr<OutputFile> create(const std::string& path) override { return create_local_file(path); }
  std::unique_ptr<OutputFile> create_scratch(const std::string& path) override {
    return create_local_scratch_file(path);
  }

  void make_folder(const std::string& path) override {
    std::error_code error;
    std::filesystem::create_directories(or_current(path), error);
    check(error, "make the folder", path);
  }

  void move(const std::string& from, const std::string& to) override {
    inherit_access(from, to);
    if (std::rename(from.c_str(), to.c_str()) != 0) fail_with_errno("write", to);
  }

  void remove(const std::string& path) override {
    std::error_code error;
    std::filesystem::remove_all(path, error);
    check(error, "remove", path);
  }

  bool swap_in(const std::string& from, const std::string& to) override {
    if (!stat(to).exists()) {
      move(from, to);
      return true;
    }
    inherit_access(from, to);
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_EXCHANGE) == 0) return true;
    if (errno != EINVAL && errno != ENOSYS && errno != EXDEV) fail_with_errno("replace", to);
    return false;
  }

  void sync(const std::string& path) override {
    const Descriptor file = Descriptor::open(or_current(path), O_RDONLY, "sync");
    // Some file systems cannot sync a folder.
    if (fsync(file.get()) != 0 && errno != EINVAL) fail_with_errno("write", path);
  }

 private:
  static std::string or_current(const std::string& folder) { return folder.empty() ? "." : folder; }
};

}  // namespace

FileSystem& local_file_system() {
  static LocalFileSystem files;
  return files;
}

}  // namespace pipec::rt
