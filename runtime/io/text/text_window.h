#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "runtime/io/text/text_file.h"

namespace pipec::rt {

/// The longest line or row that a reader takes.
inline constexpr std::size_t kMaxRowBytes = std::size_t{256} << 20;

/// A window that slides over a range of text, small enough to stay in cache. kReadPadding bytes may be read
/// on either side of it, and those after it are zero. A reader of lines needs only this:
///
///   TextWindow window(scan.text(), scan.text().lines_starting_in(scan.begin(), scan.end()));
///   for (std::string_view lines; !(lines = window.next_lines()).empty();) ...
class TextWindow {
 public:
  TextWindow(TextFile& file, TextRange range);

  /// Valid until the next `refill`.
  std::string_view text() const { return {begin_, end_}; }
  /// Whether `text` reaches the end of the range.
  bool at_end() const { return at_end_; }
  std::int64_t position_of(const char* byte) const { return end_position_ - (end_ - byte); }

  void consume(std::size_t bytes) { begin_ += bytes; }
  /// Consumes all that lies before this position.
  void skip_to(std::int64_t position);
  /// Keeps what is not consumed and reads more, growing up to kMaxRowBytes. Gives false if it was `at_end`.
  bool refill();

  /// Consumes and gives some whole lines with their ends, which the last of the range may lack. Empty at the
  /// end.
  std::string_view next_lines();

 private:
  void make_room();

  std::unique_ptr<ByteStream> stream_;
  std::unique_ptr<char[]> storage_;
  std::size_t capacity_ = 0;
  char* begin_ = nullptr;
  char* end_ = nullptr;
  std::int64_t end_position_;
  std::int64_t range_end_;
  bool at_end_ = false;
};

/// Thrown by `refill` past kMaxRowBytes. A file source turns it into an error that names the line.
struct RowTooLong {
  std::int64_t position;
};

}  // namespace pipec::rt
