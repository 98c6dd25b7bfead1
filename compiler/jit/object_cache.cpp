// An entry is a checksum, then length-prefixed parts: the number of sources, each one's path and text, the
// objects.
#include "compiler/jit/object_cache.h"

#include <fmt/format.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace pipec::jit {
namespace {

namespace fs = llvm::sys::fs;

constexpr std::size_t kMaxEntries = 500;
constexpr llvm::StringLiteral kExtension = ".pipe-code";

bool is_private(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string default_folder() {
  llvm::SmallString<128> folder;
  return llvm::sys::path::cache_directory(folder) ? (folder + "/pipe/code").str() : "";
}

std::string compiler_build() {
  struct stat status{};
  stat("/proc/self/exe", &status);
  return fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/// Only a regular file, since reading a pipe would use it up.
std::optional<std::string> read_again(const std::string& path) {
  if (!fs::is_regular_file(path)) return std::nullopt;
  const auto buffer = llvm::MemoryBuffer::getFile(path, false, false, true);
  return buffer ? std::optional((*buffer)->getBuffer().str()) : std::nullopt;
}

void append_number(std::string& bytes, std::uint64_t number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void append_part(std::string& bytes, const std::string& part) {
  append_number(bytes, part.size());
  bytes += part;
}

std::uint64_t take_number(llvm::StringRef& bytes) {
  const std::uint64_t number = bytes.size() < sizeof number
                                   ? 0
                                   : llvm::support::endian::read64(bytes.data(), llvm::endianness::native);
  bytes = bytes.substr(sizeof number);
  return number;
}

std::string take_part(llvm::StringRef& bytes) {
  const std::uint64_t size = take_number(bytes);
  const llvm::StringRef part = bytes.take_front(size);
  bytes = bytes.substr(size);
  return part.str();
}

}  // namespace

ObjectCache::ObjectCache(std::string folder, std::string settings)
    : folder_(folder.empty() ? default_folder() : std::move(folder)),
      settings_(std::move(settings) + compiler_build()) {
  if (fs::create_directories(folder_, true, fs::owner_all) || !fs::is_directory(folder_)) {
    folder_.clear();
  } else if (!is_private(folder_)) {
    fmt::print(stderr, "warning: compiled code is not cached, since another user can write to {}\n", folder_);
    folder_.clear();
  }
}

std::string ObjectCache::entry_path(const std::string& job_path) const {
  llvm::SmallString<128> real_path;
  if (fs::real_path(job_path, real_path)) real_path.clear();
  // The path as given is in the code too, for errors.
  const std::string key = settings_ + '\0' + job_path + '\0' + std::string(real_path);
  return fmt::format("{}/{:016x}{}", folder_, llvm::xxh3_64bits(key), kExtension.data());
}

std::optional<std::vector<std::string>> ObjectCache::find(const std::string& job_path) const {
  if (folder_.empty()) return std::nullopt;
  const std::string path = entry_path(job_path);
  const std::optional<std::string> entry = is_private(path) ? read_again(path) : std::nullopt;
  if (!entry) return std::nullopt;

  llvm::StringRef rest = *entry;
  const std::uint64_t checksum = take_number(rest);
  if (checksum != llvm::xxh3_64bits(rest) || take_part(rest) != settings_) return std::nullopt;
  for (std::uint64_t sources = take_number(rest); sources > 0; --sources) {
    const std::string source = take_part(rest);
    if (read_again(source) != take_part(rest)) return std::nullopt;
  }
  std::vector<std::string> objects;
  while (!rest.empty()) objects.push_back(take_part(rest));
  return objects;
}

void ObjectCache::store(const std::string& job_path, const std::vector<const SourceFile*>& sources,
                        const std::vector<std::string>& objects) const {
  if (folder_.empty()) return;
  std::string parts;
  append_part(parts, settings_);
  append_number(parts, sources.size());
  for (const SourceFile* source : sources) {
    append_part(parts, source->path);
    append_part(parts, source->text);
  }
  for (const std::string& object : objects) append_part(parts, object);
  std::string entry;
  append_number(entry, llvm::xxh3_64bits(parts));
  entry += parts;

  // A job runs without its cache, so a failure here is none.
  int descriptor = -1;
  llvm::SmallString<128> unfinished;
  if (fs::createUniqueFile(folder_ + "/%%%%%%%%.unfinished" + kExtension, descriptor, unfinished, fs::OF_None,
                           fs::owner_read | fs::owner_write))
    return;
  const bool is_written = write(descriptor, entry.data(), entry.size()) == std::ssize(entry);
  close(descriptor);
  if (!is_written || fs::rename(unfinished, entry_path(job_path))) unlink(unfinished.c_str());
  drop_oldest_entries();
}

void ObjectCache::drop_oldest_entries() const {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().ends_with(std::string_view(kExtension))) paths.push_back(entry->path());
  }
  if (paths.size() <= kMaxEntries) return;

  std::vector<std::pair<std::time_t, std::string>> by_age;
  for (std::string& path : paths) {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0) by_age.emplace_back(status.st_mtime, std::move(path));
  }
  std::ranges::sort(by_age);
  for (std::size_t i = 0; i < by_age.size() / 2; ++i) unlink(by_age[i].second.c_str());
}

}  // namespace pipec::jit
