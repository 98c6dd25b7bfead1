#include "runtime/io/text/text_window.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/abi/value.h"
#include "runtime/schedule/interrupt.h"

namespace pipec::rt {
namespace {

constexpr std::size_t kWindowBytes = 128 << 10;
constexpr std::size_t kCacheLine = 64;

/// The size of the whole lines that `text` starts with. A CR at its very end may be half of a CRLF.
std::size_t whole_lines_size(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  const auto* feed = static_cast<const char*>(memrchr(text.data(), '\n', text.size()));
  const char* rest = feed != nullptr ? feed + 1 : text.data();
  const auto* carriage = static_cast<const char*>(memrchr(rest, '\r', text.data() + text.size() - rest));
  return (carriage != nullptr ? carriage + 1 : rest) - text.data();
}

}  // namespace

TextWindow::TextWindow(TextFile& file, TextRange range)
    : stream_(file.open_to_scan(range)),
      end_position_(range.begin),
      range_end_(range.end),
      at_end_(range.begin == range.end) {
  make_room();
}

void TextWindow::skip_to(std::int64_t position) {
  do {
    consume(std::min<std::size_t>(position - position_of(begin_), text().size()));
  } while (position_of(begin_) < position && refill());
}

bool TextWindow::refill() {
  if (at_end_) return false;
  pipe_check_interrupt();
  make_room();
  const std::size_t wanted = capacity_ - text().size();
  const std::size_t got = stream_->read(end_, wanted);
  end_ += got;
  end_position_ += static_cast<std::int64_t>(got);
  at_end_ = got < wanted || end_position_ == range_end_;
  std::memset(end_, 0, kReadPadding);
  return true;
}

std::string_view TextWindow::next_lines() {
  while (refill()) {
    const std::string_view lines = text().substr(0, at_end_ ? text().size() : whole_lines_size(text()));
    consume(lines.size());
    if (!lines.empty()) return lines;
  }
  return {};
}

void TextWindow::make_room() {
  const std::string_view kept = text();
  if (kept.size() > kMaxRowBytes) throw RowTooLong{position_of(begin_)};

  std::unique_ptr<char[]> old_storage;
  if (kept.size() >= capacity_ / 2) {
    const auto left = static_cast<std::size_t>(range_end_ - end_position_);
    capacity_ =
        std::min({std::max(2 * capacity_, kWindowBytes), kept.size() + left, kMaxRowBytes + kWindowBytes});
    old_storage = std::exchange(
        storage_, std::make_unique_for_overwrite<char[]>(capacity_ + kCacheLine + 2 * kReadPadding));
    std::memset(storage_.get(), 0, kReadPadding + kCacheLine);
  }
  // The kernel copies fastest when source and target lie alike within their cache lines.
  char* start = storage_.get() + kReadPadding;
  start += (position_of(begin_) - reinterpret_cast<std::uintptr_t>(start)) % kCacheLine;
  std::char_traits<char>::move(start, kept.data(), kept.size());
  begin_ = start;
  end_ = start + kept.size();
}

}  // namespace pipec::rt
