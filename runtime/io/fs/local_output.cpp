#include "runtime/io/fs/local_output.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <optional>
#include <thread>

#include "runtime/io/fs/descriptor.h"
#include "runtime/memory/budget.h"

namespace pipec::rt {
namespace {

/// What direct writes need of addresses, offsets and sizes.
constexpr std::size_t kAlignment = 4096;
/// A file no larger than this goes through the page cache alone.
constexpr std::size_t kCachedBytes = 128 << 10;

void set_direct(const Descriptor& file, bool is_direct) {
  fcntl(file.get(), F_SETFL, is_direct ? O_DIRECT : 0);
}

/// A ring of bytes that a thread of its own empties into a file.
class BackgroundWriter {
 public:
  BackgroundWriter(const Descriptor& file, const std::string& path)
      : file_(file), path_(path), memory_(std::clamp(task_memory_limit() / 16, kSmallestRing, kLargestRing)) {
    void* start = memory_.data();
    std::size_t size = memory_.size();
    ring_ = static_cast<char*>(std::align(kAlignment, 1, start, size));
    room_until_ = capacity_ = size - size % kAlignment;
    set_direct(file_, true);
  }

  void write(std::string_view bytes) {
    while (!bytes.empty()) {
      if (filled_ == room_until_) hand_over(filled_ - capacity_ + 1);
      const std::size_t at = filled_ % capacity_;
      const std::size_t copied = bytes.copy(ring_ + at, std::min(room_until_ - filled_, capacity_ - at));
      bytes.remove_prefix(copied);
      filled_ += copied;
      if (filled_ - handed_ >= capacity_ / (thread_.joinable() ? 4 : 2)) hand_over(0);
    }
  }

  void finish() {
    const std::size_t tail = filled_ % kAlignment;
    if (thread_.joinable()) {
      hand_over(filled_ - tail);
    } else {  // A small file is not worth a thread.
      for (std::size_t at = 0; at < filled_ - tail;) {
        const ssize_t done = write_some(at, filled_ - tail - at);
        if (done < 0) fail_with_errno("write", path_);
        at += done;
      }
    }
    set_direct(file_, false);
    file_.write_all({ring_ + (filled_ - tail) % capacity_, tail}, path_);
  }

 private:
  static constexpr std::size_t kSmallestRing = 256 << 10;
  static constexpr std::size_t kLargestRing = 4 << 20;

  /// Lets the thread take all whole pages, and waits until it has written so many bytes.
  void hand_over(std::size_t wanted) {
    if (!thread_.joinable())
      thread_ = std::jthread([this](const std::stop_token& stop) { empty_ring(stop); });
    std::unique_lock lock(mutex_);
    handed_ = filled_ - filled_ % kAlignment;
    changed_.notify_all();
    changed_.wait(lock, [&] { return written_ >= wanted || error_ != 0; });
    errno = error_;
    if (error_ != 0) fail_with_errno("write", path_);
    room_until_ = written_ + capacity_;
  }

  ssize_t write_some(std::size_t at, std::size_t size) const {
    const ssize_t done = TEMP_FAILURE_RETRY(::write(file_.get(), ring_ + at, size));
    if (done >= 0 || errno != EINVAL) return done;
    set_direct(file_, false);  // This file system has other rules for direct writes.
    return TEMP_FAILURE_RETRY(::write(file_.get(), ring_ + at, size));
  }

  void empty_ring(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (error_ == 0 && changed_.wait(lock, stop, [&] { return written_ < handed_; })) {
      const std::size_t at = written_ % capacity_;
      const std::size_t size =
          std::min({handed_ - written_, capacity_ - at, capacity_ / 2 / kAlignment * kAlignment});
      lock.unlock();
      const ssize_t done = write_some(at, size);
      const int error = done < 0 ? errno : 0;
      lock.lock();
      error_ = error;
      written_ += std::max<ssize_t>(done, 0);
      changed_.notify_all();
    }
  }

  const Descriptor& file_;
  const std::string& path_;
  Buffer memory_;
  char* ring_;
  std::size_t capacity_;
  // These count from the first byte that was put in the ring.
  std::size_t filled_ = 0;
  std::size_t room_until_ = 0;
  std::size_t handed_ = 0;
  std::size_t written_ = 0;
  int error_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::jthread thread_;
};

class CachedOutput : public OutputFile {
 public:
  explicit CachedOutput(std::string path) : path_(std::move(path)) {
    // An abandoned attempt at the same file may still be writing, so it must not share the new one.
    unlink(path_.c_str());
    file_ = Descriptor::open(path_, O_WRONLY | O_CREAT | O_EXCL, "write");
  }

  void write(std::string_view bytes) override { file_.write_all(bytes, path_); }
  void close() override {
    if (::close(file_.release()) != 0) fail_with_errno("write", path_);
  }

 protected:
  std::string path_;
  Descriptor file_;
};

class DirectOutput final : public CachedOutput {
 public:
  using CachedOutput::CachedOutput;

  void write(std::string_view bytes) override {
    if (!background_ && cached_bytes_ + bytes.size() > kCachedBytes) {
      const std::string_view to_boundary = bytes.substr(0, -cached_bytes_ % kAlignment);
      file_.write_all(to_boundary, path_);
      bytes.remove_prefix(to_boundary.size());
      background_.emplace(file_, path_);
    }
    if (background_) return background_->write(bytes);
    file_.write_all(bytes, path_);
    cached_bytes_ += bytes.size();
  }

  void close() override {
    if (background_) background_->finish();
    background_.reset();
    // Starts the disk on what is cached, so that little is left to wait for in `sync`.
    sync_file_range(file_.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
    CachedOutput::close();
  }

 private:
  std::size_t cached_bytes_ = 0;
  std::optional<BackgroundWriter> background_;
};

}  // namespace

std::unique_ptr<OutputFile> create_local_file(const std::string& path) {
  return std::make_unique<DirectOutput>(path);
}

std::unique_ptr<OutputFile> create_local_scratch_file(const std::string& path) {
  return std::make_unique<CachedOutput>(path);
}

}  // namespace pipec::rt
