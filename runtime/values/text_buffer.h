#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>

#include "runtime/values/strings.h"

namespace pipec::rt {

/// Gathers text of unknown length, on the stack while it is short.
class TextBuffer {
 public:
  TextBuffer() = default;
  TextBuffer(const TextBuffer&) = delete;
  TextBuffer& operator=(const TextBuffer&) = delete;

  void append(std::string_view more) { std::memcpy(extend(more.size()), more.data(), more.size()); }
  void append(char byte) { *extend(1) = byte; }

  /// As `append`, but quicker for bytes that are followed by kReadPadding more.
  void append_padded(std::string_view more) {
    if (more.size() > 32) return append(more);
    std::memcpy(extend(more.size()), more.data(), 32);
  }

  /// Calls `write` with room for `most` bytes, and keeps those up to the end that it gives.
  template <typename Write>
  void write_within(std::size_t most, Write write) {
    size_ = write(extend(most)) - bytes_;
  }

  /// Adds `size` bytes for the caller to write.
  char* extend(std::size_t size) {
    if (size > capacity_ - size_) [[unlikely]]
      grow(size);
    size_ += size;
    return bytes_ + size_ - size;
  }

  std::string_view view() const { return {bytes_, size_}; }
  /// Valid until the buffer changes.
  String borrowed() const { return String::borrow(bytes_, size_); }
  String to_string() const { return size_ <= String::kInlineCapacity ? borrowed() : make_string(view()); }

 private:
  [[gnu::noinline]] void grow(std::size_t more) {
    capacity_ = checked_size(static_cast<std::int64_t>(size_ + std::max(more, size_)), 1);
    auto bigger = std::make_unique_for_overwrite<char[]>(capacity_ + kReadPadding);
    bytes_ = static_cast<char*>(std::memcpy(bigger.get(), bytes_, size_));
    heap_ = std::move(bigger);
  }

  char room_[512 + kReadPadding];
  std::unique_ptr<char[]> heap_;
  char* bytes_ = room_;
  std::size_t size_ = 0;
  std::size_t capacity_ = sizeof room_ - kReadPadding;
};

}  // namespace pipec::rt
