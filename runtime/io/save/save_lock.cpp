#include "runtime/io/save/save_lock.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "runtime/abi/error.h"
#include "runtime/io/fs/descriptor.h"
#include "runtime/io/fs/file_system.h"
#include "runtime/io/fs/paths.h"
#include "runtime/io/support.h"
#include "runtime/schedule/interrupt.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {
namespace {

/// A lock of the kernel's, which ends with its last holder. It is won as a write lock, then shared by the
/// ranks.
class KernelLock final : public SaveLock {
 public:
  explicit KernelLock(std::string folder)
      : folder_(std::move(folder)), path_(join_path(folder_, kLockName)) {}

  bool acquire() override {
    // A job that is just finishing may remove the file, or its folder, between any two of these steps.
    while (true) {
      local_file_system().make_folder(std::string(folder_of(folder_)));
      if (mkdir(folder_.c_str(), S_IRWXU) != 0 && errno != EEXIST)
        fail_with_errno("write in", std::string(folder_of(folder_)));
      file_ = Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666));
      if (!file_ && errno == ENOENT) continue;
      if (!file_) fail_with_errno("write", path_);
      refuse_strange_folder();
      if (!set_lock(F_WRLCK)) return false;
      if (is_in_place()) return set_lock(F_RDLCK);
    }
  }

  void join() override {
    if (file_) return;
    file_ = Descriptor(open(path_.c_str(), O_RDWR | O_CLOEXEC));
    if (file_) set_lock(F_RDLCK);
  }

  void release() override {
    if (!is_in_place()) return;
    unlink(path_.c_str());
    rmdir(folder_.c_str());
  }

 private:
  /// The folder's content gets deleted, so in a shared place it must not be a link that someone has planted.
  void refuse_strange_folder() const {
    struct stat status;
    if (lstat(folder_.c_str(), &status) == 0 && S_ISLNK(status.st_mode)) {
      throw JobError("cannot work in " + folder_ + ": it is a link");
    }
  }

  bool set_lock(short type) const {
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET};
    return fcntl(file_.get(), F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
  }

  bool is_in_place() const {
    struct stat held;
    struct stat named;
    return fstat(file_.get(), &held) == 0 && stat(path_.c_str(), &named) == 0 && held.st_ino == named.st_ino;
  }

  std::string folder_;
  std::string path_;
  Descriptor file_;
};

/// For stores without locks. A holder keeps rewriting a file of its own, and one that stays the same for a
/// while belongs to a dead job. No two clocks are compared.
class LeaseLock final : public SaveLock {
 public:
  LeaseLock(std::string folder, const std::string& token)
      : files_(file_system_of(folder)),
        folder_(std::move(folder)),
        path_(join_path(folder_, fmt::format("{}-{}-{}", kLockName, token, this_rank()))) {}
  ~LeaseLock() override { stop(); }

  bool acquire() override {
    files_.make_folder(folder_);
    write_whole_file(files_, path_, "");
    start();
    const std::map<std::string, std::int64_t> first_seen = other_leases();
    for (int beats = 0; beats < kBeatsToExpire && !first_seen.empty(); ++beats) {
      std::this_thread::sleep_for(kBeat);
      pipe_check_interrupt();
      const std::map<std::string, std::int64_t> leases = other_leases();
      if (leases.empty()) break;
      for (const auto& [path, size] : leases) {
        if (!first_seen.contains(path) || first_seen.at(path) != size) return false;
      }
    }
    for (const auto& [path, size] : first_seen) files_.remove(path);
    return true;
  }

  void join() override {
    if (this_rank() < kMostHolders) start();
  }

  void release() override {
    stop();
    if (files_.list(folder_).empty()) files_.remove(folder_);
  }

 private:
  static constexpr std::chrono::seconds kBeat{1};
  static constexpr int kBeatsToExpire = 10;
  static constexpr int kMostHolders = 4;

  /// A beat shows in the size, which a listing gives, and gives more exactly than the time.
  std::map<std::string, std::int64_t> other_leases() const {
    std::map<std::string, std::int64_t> sizes;
    for (const FileInfo& entry : files_.list(folder_)) {
      if (name_of(entry.path).starts_with(kLockName) && entry.path != path_) sizes[entry.path] = entry.size;
    }
    return sizes;
  }

  void start() {
    if (!beater_.joinable()) beater_ = std::jthread([this](const std::stop_token& stop) { beat(stop); });
  }

  void beat(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    for (std::size_t beats = 1; !sleeper.wait_for(lock, stop, kBeat, [&] { return stop.stop_requested(); });
         ++beats) {
      try_to([&] { write_whole_file(files_, path_, std::string(beats % 64, '.')); });
    }
  }

  void stop() {
    if (!beater_.joinable()) return;
    beater_ = {};
    try_to([&] { files_.remove(path_); });
  }

  FileSystem& files_;
  std::string folder_;
  std::string path_;
  std::jthread beater_;
};

}  // namespace

std::unique_ptr<SaveLock> make_save_lock(const std::string& folder, const std::string& token) {
  if (scheme_of(folder).empty()) return std::make_unique<KernelLock>(folder);
  return std::make_unique<LeaseLock>(folder, token);
}

}  // namespace pipec::rt
