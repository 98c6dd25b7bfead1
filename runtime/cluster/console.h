// The job's standard output and standard error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace pipec::rt {

class LauncherLink;

enum class Stream : std::uint8_t { kOutput, kError };

/// Writes to standard output or standard error, clear of any progress bars. Gives errno if it fails, or 0.
int write_to_console(int descriptor, std::string_view text);

/// Every rank writes the same text to its Console, and one of them prints it. The others keep it until a
/// round of the cluster confirms that the printing rank got it out, so any of them can take over.
class Console {
 public:
  explicit Console(LauncherLink* launcher);

  void write(Stream stream, std::string_view text);
  /// Throws a JobError the first time that standard output cannot be written.
  void flush();

  /// Whether standard output's reader has gone, as `head` does.
  bool reader_left() const { return reader_left_; }

  // For the cluster.

  /// Says which streams this one of several ranks prints.
  void set_role(bool prints_output, bool prints_errors);
  void confirm();
  std::size_t unconfirmed_bytes() const { return output_.text.size() + error_.text.size(); }

 private:
  struct Buffer {
    std::string text;
    std::int64_t offset = 0;  // Of `text` in the whole stream.
    std::size_t printed = 0;  // A prefix of `text`.
    bool is_printed_here = true;

    void discard();
  };

  void print(Stream stream, Buffer& buffer);

  LauncherLink* launcher_;
  Buffer output_;
  Buffer error_;
  bool has_peers_ = false;
  bool line_by_line_;
  bool broken_ = false;
  bool reader_left_ = false;
};

}  // namespace pipec::rt
