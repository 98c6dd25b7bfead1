#include "runtime/cluster/console.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "runtime/abi/error.h"
#include "runtime/cluster/descriptors.h"
#include "runtime/cluster/launcher_link.h"
#include "runtime/report/progress_bars.h"

namespace pipec::rt {

Console::Console(LauncherLink* launcher)
    : launcher_(launcher),
      line_by_line_(launcher != nullptr ? launcher->has_terminal() : isatty(STDOUT_FILENO) != 0) {}

int write_to_console(int descriptor, std::string_view text) {
  const ProgressPause pause(descriptor, text);
  return write_fully(descriptor, text) ? 0 : errno;
}

void Console::write(Stream stream, std::string_view text) {
  constexpr std::size_t kBufferBytes = 64 << 10;
  (stream == Stream::kOutput ? output_ : error_).text += text;
  const bool due = stream == Stream::kError || output_.text.size() - output_.printed >= kBufferBytes ||
                   (line_by_line_ && text.ends_with('\n'));
  if (due) flush();
}

void Console::flush() {
  print(Stream::kOutput, output_);
  print(Stream::kError, error_);
}

void Console::print(Stream stream, Buffer& buffer) {
  const std::string_view text = std::string_view(buffer.text).substr(buffer.printed);
  if (text.empty() || !buffer.is_printed_here) return;

  int failure = 0;
  if (launcher_ != nullptr) {
    const auto kind = stream == Stream::kOutput ? LauncherFrame::Kind::kOutput : LauncherFrame::Kind::kError;
    launcher_->send(kind, buffer.offset + static_cast<std::int64_t>(buffer.printed), text);
  } else if (stream == Stream::kError) {
    write_to_console(STDERR_FILENO, text);
  } else if (!broken_) {
    failure = write_to_console(STDOUT_FILENO, text);
  }
  buffer.printed = buffer.text.size();
  if (!has_peers_) buffer.discard();

  if (failure == 0) return;
  broken_ = true;
  reader_left_ = failure == EPIPE;
  throw JobError(std::string("cannot write to standard output: ") + std::strerror(failure));
}

void Console::set_role(bool prints_output, bool prints_errors) {
  output_.is_printed_here = prints_output;
  error_.is_printed_here = prints_errors;
  has_peers_ = true;
  // mpirun gives its ranks a terminal wherever its own output goes.
  if (launcher_ == nullptr) line_by_line_ = false;
}

void Console::confirm() {
  output_.discard();
  error_.discard();
}

void Console::Buffer::discard() {
  offset += static_cast<std::int64_t>(text.size());
  text.clear();
  printed = 0;
}

}  // namespace pipec::rt
