#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>

#include "runtime/abi/value.h"
#include "runtime/io/fs/file_system.h"

namespace pipec::rt {

/// Gathers small pieces of text into blocks for an OutputFile.
class BlockWriter {
 public:
  /// After `make_room`, this much may be written at `cursor`.
  static constexpr std::size_t kRoom = 256;

  explicit BlockWriter(OutputFile& file) : file_(file) {}

  void make_room() {
    if (cursor >= limit_) [[unlikely]] {
      write_block();
    }
  }

  /// These two leave room for a separator or a line end.
  void append(std::string_view text) {
    if (static_cast<std::ptrdiff_t>(text.size()) > limit_ - cursor) [[unlikely]] {
      return append_in_blocks(text);
    }
    std::memcpy(cursor, text.data(), text.size());
    cursor += text.size();
  }

  void append(const String& text) {
    if (!text.is_inline()) return append(text.view());
    make_room();
    std::memcpy(cursor, &text, sizeof text);
    cursor += text.size();
  }

  /// Writes all that is left.
  void finish() { file_.write({storage_.get(), cursor}); }

 private:
  static constexpr std::size_t kBlockBytes = 256 << 10;

  void write_block();
  void append_in_blocks(std::string_view text);

  OutputFile& file_;
  std::unique_ptr<char[]> storage_ = std::make_unique_for_overwrite<char[]>(kBlockBytes + 2 * kRoom);
  char* limit_ = storage_.get() + kBlockBytes;

 public:
  char* cursor = storage_.get();
};

}  // namespace pipec::rt
