// The text of a file: decompressed, in UTF-8, and without its byte-order mark.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/io/codecs/codecs.h"
#include "runtime/io/fs/file_system.h"

namespace pipec::rt {

/// How much of a file settles its separator and the like.
inline constexpr std::size_t kSampleBytes = 64 << 10;

/// Offsets in the text. In a divisible file they are those of its bytes.
struct TextRange {
  std::int64_t begin;
  std::int64_t end;
};

class TextFile {
 public:
  /// An empty `encoding` is UTF-8. A byte-order mark overrides it.
  TextFile(const FileInfo& file, InputFile& input, std::string encoding, bool has_spare_thread = false);

  const FileInfo& file() const { return file_; }
  /// Whether it can be read from any offset, which takes plain UTF-8.
  bool is_divisible() const { return compression_ == Compression::kNone && encoding_.empty(); }
  /// All of the text. The end is INT64_MAX if the file is not divisible.
  TextRange whole() const;
  /// The lines that start within these bytes. An indivisible file has all its lines at byte 0.
  TextRange lines_starting_in(std::int64_t begin, std::int64_t end);
  /// In a divisible file, where the first line at or after `offset` starts, or `limit` or more if none does
  /// before it.
  std::int64_t next_line_start(std::int64_t offset, std::int64_t limit);
  /// Up to `size` bytes from the start.
  std::string head(std::size_t size);
  /// An indivisible file opens only from its start.
  std::unique_ptr<ByteStream> open(TextRange range);
  /// The same, for a reader that is likely to go on to the end of the range.
  std::unique_ptr<ByteStream> open_to_scan(TextRange range);

 private:
  std::unique_ptr<ByteStream> open_bytes();

  const FileInfo& file_;
  InputFile& input_;
  Compression compression_;
  std::string encoding_;
  bool has_spare_thread_;
  std::int64_t mark_bytes_ = 0;
};

}  // namespace pipec::rt
