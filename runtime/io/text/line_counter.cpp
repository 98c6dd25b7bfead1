#include "runtime/io/text/line_counter.h"

#include <algorithm>

#include "runtime/abi/value.h"
#include "runtime/io/text/lines.h"

namespace pipec::rt {
namespace {

constexpr std::int64_t kChunkBytes = 128 << 10;
constexpr std::int64_t kBytesBetweenNotes = 1 << 20;

}  // namespace

std::int64_t LineCounter::line_at(std::int64_t position) {
  if (!stream_ || position < position_) restart_before(position);
  while (position_ < position) {
    const std::string_view chunk(buffer_.data(),
                                 stream_->read(buffer_.data(), std::min(position - position_, kChunkBytes)));
    if (chunk.empty()) break;
    line_ += count_line_ends(chunk) - (after_return_ && chunk.front() == '\n' ? 1 : 0);
    after_return_ = chunk.back() == '\r';
    position_ += std::ssize(chunk);
    if (file_.is_divisible() && !after_return_ && position_ - last_noted_ >= kBytesBetweenNotes) {
      const std::scoped_lock lock(known_.mutex);
      known_.line_at_position.emplace(position_, line_);
      last_noted_ = position_;
    }
  }
  return line_;
}

void LineCounter::restart_before(std::int64_t position) {
  position_ = file_.whole().begin;
  line_ = 1;
  after_return_ = false;
  {
    const std::scoped_lock lock(known_.mutex);
    const auto later = known_.line_at_position.upper_bound(position);
    if (later != known_.line_at_position.begin()) std::tie(position_, line_) = *std::prev(later);
  }
  last_noted_ = position_;
  stream_ = file_.open({position_, file_.whole().end});
  buffer_.resize(kChunkBytes + kReadPadding);
}

}  // namespace pipec::rt
