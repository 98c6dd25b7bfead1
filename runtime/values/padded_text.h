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
        is_owned_(text.is_owned()) {
    __builtin_memcpy(room_, &text, sizeof text);
  }
  PaddedText(const PaddedText&) = delete;
  PaddedText& operator=(const PaddedText&) = delete;

  const char* begin() const { return begin_; }
  const char* end() const { return begin_ + size_; }
  std::string_view view() const { return {begin_, size_}; }

  /// A part of `view()` as a native's result, which may borrow only from a borrowed String.
  String part(std::string_view bytes) const {
    if (is_owned_ && bytes.size() > String::kInlineCapacity) return make_string(bytes);
    return String::borrow(bytes.data(), bytes.size());
  }

 private:
  char room_[sizeof(String) + kReadPadding];
  const char* begin_;
  std::size_t size_;
  bool is_owned_;
};

}  // namespace pipec::rt
