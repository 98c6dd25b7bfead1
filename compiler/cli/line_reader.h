// Where the shell's lines come from.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pipec {

struct Line {
  enum class Kind : std::uint8_t { kText, kCancelled, kEnd };

  Kind kind;
  std::string text;  // Ends in a line end.
};

class LineReader {
 public:
  virtual ~LineReader() = default;

  /// `entry` is what has been read of the entry so far.
  virtual Line read(const std::string& entry) = 0;
  /// Whether more has already been written or pasted.
  virtual bool has_more() = 0;
};

/// Gives the names that can replace the one that the text ends in.
using Completer = std::function<std::vector<std::string>(std::string_view text)>;

/// Reads a terminal, with editing, completion and a history that lasts between sessions.
std::unique_ptr<LineReader> make_terminal_reader(Completer complete);
/// Reads standard input as it comes, with no prompts.
std::unique_ptr<LineReader> make_stream_reader();

}  // namespace pipec
