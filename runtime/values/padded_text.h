#pragma once

#include <cstddef>
#include <string_view>

#include "runtime/abi/value.h"
#include "runtime/values/strings.h"

namespace pipec::rt {

/// The bytes of a String where vector instructions may read past their end, even if it is inline.
class PaddedText {
 public:
  explicit PaddedText(const String& text)
      : begin_(text.is_inline() ? room_ : static_cast<const char*>(text.data)),
        size_(text.size()),
        text_(text) {
    __builtin_memcpy(room_, &text, sizeof text);
  }
  PaddedText(const PaddedText&) = delete;
  PaddedText& operator=(const PaddedText&) = delete;

  const char* begin() const { return begin_; }
  const char* end() const { return begin_ + size_; }
  std::string_view view() const { return {begin_, size_}; }

  /// A part of `view()` as a native's result, which may borrow only from a borrowed String.
  String part(std::string_view bytes) const {
    if (!text_.is_owned() || bytes.size() <= String::kInlineCapacity)
      return String::borrow(bytes.data(), bytes.size());
    return bytes.size() == size_ ? share(text_) : make_string(bytes);
  }

 private:
  char room_[sizeof(String) + kReadPadding];
  const char* begin_;
  std::size_t size_;
  const String& text_;
};

}  // namespace pipec::rt
