// Positions in a String count characters, so finding one means reading the text before it. A long String
// remembers what earlier calls found, which keeps a loop over its positions linear.
#pragma once

#include <cstddef>
#include <string_view>

#include "runtime/abi/value.h"
#include "runtime/values/utf8.h"

namespace pipec::rt {

/// Places known in one text. They hold as the text grows. The functions take it with its padding.
class Landmarks {
 public:
  /// Shorter text is read again in less time than looking it up would take.
  static constexpr std::size_t kShortestText = 256;

  /// Those of a borrowed String, valid until the next call.
  static Landmarks& of_borrowed(const String& text);

  /// Where so many characters end, or the end of the text.
  TextPlace after_characters(std::string_view text, std::size_t count) {
    if (count <= single_bytes_) return {count, count};
    return count == latest_.characters ? latest_ : find_by_characters(text, count);
  }

  /// The number of characters in the first `size` bytes.
  std::size_t characters_before(std::string_view text, std::size_t size) {
    if (size <= single_bytes_) return size;
    return size == furthest_.bytes ? furthest_.characters : find_by_bytes(text, size);
  }

 private:
  TextPlace find_by_characters(std::string_view text, std::size_t count);
  std::size_t find_by_bytes(std::string_view text, std::size_t size);
  /// A place close before the target, which is counted in `unit`.
  TextPlace start_for(std::string_view text, std::size_t TextPlace::* unit, std::size_t target);
  void take_nearer_as_latest(std::size_t TextPlace::* unit, std::size_t target);
  void remember(std::string_view text, TextPlace place);

  std::size_t single_bytes_ = 0;  // So many bytes at the start are a character each.
  TextPlace latest_ = {};
  TextPlace other_ = {};  // The latest in another part of the text, for loops that work from both ends.
  TextPlace furthest_ = {};
};

/// An owned String keeps its Landmarks in its block. A borrowed one is known only by its address, which
/// another may soon have, so this thread remembers it only while the innermost of these says that no buffer
/// changes.
class BorrowedLandmarks {
 public:
  explicit BorrowedLandmarks(bool buffers_stay);
  BorrowedLandmarks(const BorrowedLandmarks&) = delete;
  BorrowedLandmarks& operator=(const BorrowedLandmarks&) = delete;
  ~BorrowedLandmarks();

 private:
  bool outer_buffers_stay_;
};

}  // namespace pipec::rt
