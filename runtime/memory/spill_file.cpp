#include "runtime/memory/spill_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <system_error>
#include <utility>

#include "runtime/abi/error.h"
#include "runtime/memory/budget.h"
#include "runtime/memory/extents.h"

namespace pipec::rt {
namespace {

thread_local std::size_t bytes_spilled = 0;

std::string& chosen_folder() {
  static auto& folder = *new std::string;
  return folder;
}

std::string spill_folder() {
  if (!chosen_folder().empty()) return chosen_folder();
  if (const char* folder = std::getenv("TMPDIR"); folder != nullptr && *folder != '\0') return folder;
  // Spilling to a /tmp that is held in memory would free nothing.
  struct statfs tmp{};
  const bool in_memory = statfs("/tmp", &tmp) == 0 && tmp.f_type == TMPFS_MAGIC;
  return in_memory && access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

[[noreturn]] void fail_to(const char* action, int cause) {
  JobError error(fmt::format("cannot {} a spill file in `{}`: {}", action, spill_folder(),
                             cause == ENOSPC ? "the disk is full" : std::generic_category().message(cause)));
  error.notes.emplace_back("hint: name another folder with `--spill-dir`, or raise `--memory`");
  throw error;
}

/// Repeats `step(bytes done)`, a read or a write, until all is done.
void transfer(const char* action, std::size_t bytes, const auto& step) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t moved = step(done);
    if (moved > 0) {
      done += moved;
    } else if (moved == 0 || errno != EINTR) {
      fail_to(action, moved == 0 ? EIO : errno);
    }
  }
}

}  // namespace

int open_nameless_file() {
  int descriptor = open(spill_folder().c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0 && errno == EOPNOTSUPP) {  // As on NFS.
    std::string path = spill_folder() + "/pipe-spill-XXXXXX";
    descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor >= 0) unlink(path.c_str());
  }
  if (descriptor < 0) fail_to("create", errno);
  return descriptor;
}

class SpillFile {
 public:
  /// Writes to one file wait for each other, so the threads are spread over several.
  static SpillFile& of_this_thread() {
    static auto& files = *new std::array<SpillFile, 16>;
    static std::atomic<std::size_t> next = 0;
    thread_local SpillFile& file = files[next++ % files.size()];
    return file;
  }

  std::size_t take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (descriptor_ < 0) descriptor_ = open_nameless_file();
    used_bytes_ += bytes;
    if (const std::optional<std::size_t> start = idle_.take(bytes)) {
      idle_bytes_ -= bytes;
      return *start;
    }
    if (const std::optional<std::size_t> start = holes_.take(bytes)) return *start;
    return std::exchange(end_, end_ + bytes);
  }

  /// Making a hole may wait for the disk, so freed space is used again, and given back only in long
  /// stretches.
  void give_back(std::size_t start, std::size_t bytes) {
    constexpr std::size_t kAlwaysKept = 64 << 20;
    constexpr std::size_t kSmallestHole = 1 << 20;
    const std::scoped_lock lock(mutex_);
    idle_.add({start, bytes});
    idle_bytes_ += bytes;
    used_bytes_ -= bytes;
    if (idle_bytes_ < std::max(kAlwaysKept, used_bytes_)) return;
    for (FreeExtents::Extent hole{}; (hole = idle_.take_aligned(kSmallestHole, idle_bytes_)).size > 0;) {
      fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(hole.start),
                static_cast<off_t>(hole.size));
      holes_.add(hole);
      idle_bytes_ -= hole.size;
    }
  }

  int descriptor() const { return descriptor_; }

 private:
  std::mutex mutex_;
  int descriptor_ = -1;
  std::size_t end_ = 0;
  std::size_t used_bytes_ = 0;
  std::size_t idle_bytes_ = 0;
  FreeExtents idle_;  // Free, but still taking space on the disk.
  FreeExtents holes_;
};

void set_spill_folder(std::string folder) {
  chosen_folder() = std::move(folder);
}

std::size_t bytes_spilled_by_this_thread() {
  return bytes_spilled;
}

SpillExtent::SpillExtent(std::size_t bytes)
    : file_(SpillFile::of_this_thread()), size_(round_up(bytes, getpagesize())), start_(file_.take(size_)) {}

SpillExtent::~SpillExtent() {
  if (mapping_ != nullptr) munmap(mapping_, size_);
  file_.give_back(start_, size_);
}

void SpillExtent::write(std::size_t offset, const void* data, std::size_t bytes) const {
  transfer("write", bytes, [&](std::size_t done) {
    return pwrite(file_.descriptor(), static_cast<const char*>(data) + done, bytes - done,
                  static_cast<off_t>(start_ + offset + done));
  });
  bytes_spilled += bytes;
}

void SpillExtent::read(std::size_t offset, void* data, std::size_t bytes) const {
  transfer("read", bytes, [&](std::size_t done) {
    return pread(file_.descriptor(), static_cast<char*>(data) + done, bytes - done,
                 static_cast<off_t>(start_ + offset + done));
  });
}

std::byte* SpillExtent::map() {
  // Without its space in hand, a write to the mapping would meet a full disk as a signal.
  const auto start = static_cast<off_t>(start_);
  if (const int cause = posix_fallocate(file_.descriptor(), start, static_cast<off_t>(size_)); cause != 0) {
    fail_to("write", cause);
  }
  bytes_spilled += size_;
  void* mapping = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, file_.descriptor(), start);
  if (mapping == MAP_FAILED) fail_to("map", errno);
  mapping_ = mapping;
  return static_cast<std::byte*>(mapping);
}

}  // namespace pipec::rt
