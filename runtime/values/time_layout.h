// Most time formats are numbers of fixed width between fixed marks. Their text is read and written by
// position, several times faster than by following the format.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/abi/error.h"

namespace pipec::rt {

/// Times here are microseconds since 1970 on the clock that the text shows.
class TimeLayout {
 public:
  static constexpr std::size_t kRoom = 32;

  /// Empty unless the format has only %Y, %m, %d, %H, %M and %S, each at most once, and what expands to them.
  explicit TimeLayout(std::string_view format, Site = nullptr);

  bool is_empty() const { return size_ == 0; }
  /// Agrees with `parse_time` whenever it gives a time. That one takes more spellings.
  std::optional<std::int64_t> read(std::string_view text) const;
  /// Needs kRoom bytes, and gives the end of what it wrote.
  char* write(char* out, std::int64_t micros) const;

 private:
  enum Field : std::uint8_t { kYear, kMonth, kDay, kHour, kMinute, kSecond, kFieldCount };

  bool add(std::string_view format);
  bool add_field(Field field);
  bool fits_model(std::string_view text) const;

  std::array<char, kRoom> model_{};    // The text, with zeros for digits.
  std::array<char, kRoom> is_mark_{};  // All ones where it has no digit.
  std::array<std::optional<std::uint8_t>, kFieldCount> offsets_;
  std::size_t size_ = 0;
};

}  // namespace pipec::rt
