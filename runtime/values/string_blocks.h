// The block of an owned String: its bytes, their padding, and Landmarks if it has room for a long text.
#pragma once

#include <cstddef>

#include "runtime/abi/value.h"
#include "runtime/values/block_cache.h"
#include "runtime/values/landmarks.h"

namespace pipec::rt {

inline bool has_landmarks(std::size_t capacity) {
  return capacity >= Landmarks::kShortestText;
}

inline std::size_t landmarks_offset(std::size_t capacity) {
  return (capacity + kReadPadding + sizeof(Word) - 1) & ~(sizeof(Word) - 1);
}

inline std::size_t string_block_size(std::size_t capacity) {
  return has_landmarks(capacity) ? landmarks_offset(capacity) + sizeof(Landmarks) : capacity + kReadPadding;
}

inline Landmarks& landmarks_in_block(const String& text) {
  return *reinterpret_cast<Landmarks*>(static_cast<char*>(text.data) +
                                       landmarks_offset(text.header().capacity));
}

inline void release_string(const String& text) {
  if (text.is_owned() && --text.header().references == 0) {
    recycle_block(text.data, string_block_size(text.header().capacity));
  }
}

/// Of a String of at least Landmarks::kShortestText bytes.
inline Landmarks& landmarks_of(const String& text) {
  return text.is_owned() ? landmarks_in_block(text) : Landmarks::of_borrowed(text);
}

}  // namespace pipec::rt
