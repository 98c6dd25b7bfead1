#include "runtime/io/remote/module/arrow_file_system.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/future.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <list>

#include "runtime/abi/error.h"
#include "runtime/io/fs/paths.h"
#include "runtime/io/support.h"

namespace pipec::rt {
namespace {

constexpr std::int64_t kProbeBytes = 128 << 10;
/// The usual size of an upload's parts. Services answer best for ranges that do not straddle those.
constexpr std::int64_t kBlockBytes = 8 << 20;
constexpr std::size_t kBlocksAhead = 2;
constexpr std::size_t kProbesKept = 16;

struct Block {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  arrow::Future<std::shared_ptr<arrow::Buffer>> bytes;

  bool holds(std::int64_t from, std::int64_t to) const { return from >= begin && to <= end; }
};

}  // namespace

/// Readers of one file all look at its start, and each at the place where the next begins. They share those
/// looks, but only while some reader has the file open.
struct ArrowFileSystem::Probes {
  std::mutex mutex;
  std::list<Block> recent;
};

namespace {

FileInfo info_of(std::string path, const arrow::fs::FileInfo& info) {
  if (info.IsDirectory()) return {std::move(path), FileInfo::Kind::kFolder};
  if (!info.IsFile()) return {std::move(path)};
  // A listing may give a finer time than a look at one file does.
  const auto modified = std::chrono::floor<std::chrono::seconds>(info.mtime().time_since_epoch());
  return {std::move(path), FileInfo::Kind::kFile, info.size(), std::chrono::nanoseconds(modified).count()};
}

/// Each request costs a round trip, so it fetches large blocks, and those of an announced range ahead of
/// time.
class RemoteInput : public InputFile {
 public:
  RemoteInput(ArrowFileSystem& files, FileInfo info, std::shared_ptr<arrow::io::RandomAccessFile> file,
              std::shared_ptr<ArrowFileSystem::Probes> probes)
      : files_(files), info_(std::move(info)), file_(std::move(file)), probes_(std::move(probes)) {}

  ~RemoteInput() override {
    for (const Range& range : ranges_) {
      for (const Block& block : range.blocks) block.bytes.Wait();
    }
  }

  void will_read(std::int64_t begin, std::int64_t end) override {
    end = std::min(end, info_.size);
    if (begin < end && !probe_.holds(begin, end)) fetch_ahead(ranges_.emplace_front(begin, end));
  }

  void read_at(std::int64_t offset, char* into, std::size_t size) override {
    const std::int64_t end = offset + static_cast<std::int64_t>(size);
    if (end > info_.size) fail_changed_file(info_.path);
    while (offset < end) {
      const auto range = std::ranges::find_if(ranges_, [&](const Range& candidate) {
        return candidate.blocks.front().holds(offset, offset + 1);
      });
      if (range == ranges_.end() && !probe_.holds(offset, offset + 1)) {
        probe_ = end - offset > kProbeBytes ? fetch(offset, end) : probe(offset);
      }
      const Block& block = range == ranges_.end() ? probe_ : range->blocks.front();
      const std::int64_t count = std::min(end, block.end) - offset;
      std::memcpy(into, bytes_of(block) + (offset - block.begin), count);
      into += count;
      offset += count;
      if (range != ranges_.end() && offset == block.end) pass_block(range);
    }
  }

  void check_unchanged() override {
    const FileInfo now = files_.stat(info_.path);
    if (now.kind != info_.kind || now.size != info_.size || now.modified != info_.modified)
      fail_changed_file(info_.path);
  }

 private:
  struct Range {
    std::int64_t unfetched;
    std::int64_t end;
    std::deque<Block> blocks;
  };

  Block fetch(std::int64_t begin, std::int64_t end) {
    return {begin, end, file_->ReadAsync(begin, end - begin)};
  }

  Block probe(std::int64_t offset) {
    const std::scoped_lock lock(probes_->mutex);
    std::list<Block>& recent = probes_->recent;
    const auto known =
        std::ranges::find_if(recent, [&](const Block& block) { return block.holds(offset, offset + 1); });
    if (known != recent.end()) {
      recent.splice(recent.begin(), recent, known);
    } else {
      const std::int64_t begin = offset / kProbeBytes * kProbeBytes;
      recent.push_front(fetch(begin, std::min(info_.size, begin + 2 * kProbeBytes)));
      if (recent.size() > kProbesKept) recent.pop_back();
    }
    return recent.front();
  }

  void fetch_ahead(Range& range) {
    while (range.blocks.size() < kBlocksAhead && range.unfetched < range.end) {
      range.blocks.push_back(
          fetch(range.unfetched, std::min(range.end, (range.unfetched / kBlockBytes + 1) * kBlockBytes)));
      range.unfetched = range.blocks.back().end;
    }
  }

  void pass_block(std::list<Range>::iterator range) {
    range->blocks.pop_front();
    fetch_ahead(*range);
    if (range->blocks.empty()) ranges_.erase(range);
  }

  const std::uint8_t* bytes_of(const Block& block) {
    const auto& result = block.bytes.result();
    if (result.ok() && (*result)->size() == block.end - block.begin) return (*result)->data();
    check_unchanged();
    files_.check(result.status(), "read", info_.path);
    fail_changed_file(info_.path);
  }

  ArrowFileSystem& files_;
  const FileInfo info_;
  const std::shared_ptr<arrow::io::RandomAccessFile> file_;
  const std::shared_ptr<ArrowFileSystem::Probes> probes_;
  std::list<Range> ranges_;
  Block probe_;
};

class RemoteOutput : public OutputFile {
 public:
  RemoteOutput(ArrowFileSystem& files, std::string path, std::shared_ptr<arrow::io::OutputStream> stream)
      : files_(files), path_(std::move(path)), stream_(std::move(stream)) {}

  // Left to itself, the stream would complete the upload.
  ~RemoteOutput() override {
    if (!stream_->closed()) std::ignore = stream_->Abort();
  }

  void write(std::string_view bytes) override { files_.check(stream_->Write(bytes), "write", path_); }
  void close() override { files_.check(stream_->Close(), "write", path_); }

 private:
  ArrowFileSystem& files_;
  const std::string path_;
  const std::shared_ptr<arrow::io::OutputStream> stream_;
};

}  // namespace

Address::Address(std::string_view path) {
  path.remove_prefix(path.find("://") + 3);
  const std::size_t slash = std::min(path.find('/'), path.size());
  authority = path.substr(0, slash);
  key = path.substr(std::min(slash + 1, path.size()));
}

void ArrowFileSystem::check(const arrow::Status& status, std::string_view action,
                            const std::string& path) const {
  if (status.ok()) return;
  fail_with_hint(fmt::format("cannot {} `{}`: {}", action, path, status.message()),
                 hint_for(status.message()));
}

arrow::fs::FileSystem& ArrowFileSystem::client_of(const std::string& path) {
  const std::string authority = Address(path).authority;
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<arrow::fs::FileSystem>& client = clients_[authority];
  if (client == nullptr) client = take(connect(authority), "reach", path);
  return *client;
}

FileInfo ArrowFileSystem::stat(const std::string& path) {
  arrow::fs::FileSystem& client = client_of(path);
  return info_of(path, take(client.GetFileInfo(inner_path(Address(path))), "look at", path));
}

std::vector<FileInfo> ArrowFileSystem::list(const std::string& folder) {
  arrow::fs::FileSelector selector;
  selector.base_dir = inner_path(Address(folder));
  selector.allow_not_found = true;
  std::vector<FileInfo> entries;
  for (const arrow::fs::FileInfo& entry : take(client_of(folder).GetFileInfo(selector), "list", folder)) {
    entries.push_back(info_of(join_path(folder, entry.base_name()), entry));
  }
  return entries;
}

std::unique_ptr<InputFile> ArrowFileSystem::open(const FileInfo& file) {
  arrow::fs::FileInfo known(inner_path(Address(file.path)), arrow::fs::FileType::File);
  known.set_size(file.size);
  return std::make_unique<RemoteInput>(
      *this, file, take(client_of(file.path).OpenInputFile(known), "read", file.path), probes_of(file.path));
}

std::shared_ptr<ArrowFileSystem::Probes> ArrowFileSystem::probes_of(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(probes_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Probes> probes = probes_[path].lock();
  if (probes == nullptr) probes_[path] = probes = std::make_shared<Probes>();
  return probes;
}

std::unique_ptr<OutputFile> ArrowFileSystem::create(const std::string& path) {
  return std::make_unique<RemoteOutput>(
      *this, path, take(client_of(path).OpenOutputStream(inner_path(Address(path))), "write", path));
}

void ArrowFileSystem::remove(const std::string& path) {
  const FileInfo info = stat(path);
  if (!info.exists()) return;
  const std::string inner = inner_path(Address(path));
  check(info.is_folder() ? client_of(path).DeleteDir(inner) : client_of(path).DeleteFile(inner), "remove",
        path);
}

}  // namespace pipec::rt
