// Space on disk for what does not fit in memory. It lies in a few files that have no name, so nobody else can
// open them and they vanish however the process ends.
#pragma once

#include <cstddef>
#include <string>

namespace pipec::rt {

void set_spill_folder(std::string folder);
/// A descriptor for a new file in the spill folder.
int open_nameless_file();

class SpillFile;

/// A stretch of a spill file, which is freed on destruction.
class SpillExtent {
 public:
  explicit SpillExtent(std::size_t bytes);
  SpillExtent(const SpillExtent&) = delete;
  SpillExtent& operator=(const SpillExtent&) = delete;
  ~SpillExtent();

  void write(std::size_t offset, const void* data, std::size_t bytes) const;
  void read(std::size_t offset, void* data, std::size_t bytes) const;
  /// Maps it until destruction.
  std::byte* map();

 private:
  SpillFile& file_;
  std::size_t size_;
  std::size_t start_;
  void* mapping_ = nullptr;
};

}  // namespace pipec::rt
