#pragma once

#include <cstddef>

#include "runtime/abi/value.h"

namespace pipec::rt {

/// As String::borrow, but with no branch to mispredict where short and long texts are mixed.
[[gnu::always_inline]] inline String borrow_any_length(const char* bytes, std::size_t size) {
  const String inlined = String::borrow(bytes, size & String::kInlineCapacity);
  const bool is_long = size > String::kInlineCapacity;
  return {{__builtin_unpredictable(is_long) ? const_cast<char*>(bytes) : inlined.data,
           __builtin_unpredictable(is_long) ? size | String::kLongBit : inlined.size_and_flags}};
}

}  // namespace pipec::rt
