#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace pipec::rt::regex {

/// A set of bytes, laid out so that two byte shuffles test a whole vector of ASCII: row `byte & 15` has bit
/// `byte >> 4`. The bytes past ASCII are either all in it or all out.
struct ByteSet {
  alignas(16) std::array<std::uint8_t, 16> rows{};
  bool past_ascii = false;

  static constexpr ByteSet all() {
    ByteSet set{.past_ascii = true};
    set.rows.fill(0xff);
    return set;
  }

  bool contains(char byte) const {
    return (byte & 0x80) != 0 ? past_ascii : (rows[byte & 15] >> (byte >> 4) & 1) != 0;
  }
  void add(char byte);
  void add(const ByteSet& other);
  void remove(const ByteSet& other);
  bool overlaps(const ByteSet& other) const;
};

/// A set of code points.
class CharacterSet {
 public:
  static constexpr char32_t kLast = 0x10ffff;

  void add(char32_t low, char32_t high);
  void add(const CharacterSet& other);
  void negate();
  /// Adds the other cases of its members. Gives false if one lies past ASCII, for which that takes tables.
  bool fold_case();

  bool contains(char32_t code_point) const;
  bool contains_all_past_ascii() const;
  /// The bytes that a member may start with.
  ByteSet first_bytes() const;

 private:
  std::vector<std::pair<char32_t, char32_t>> ranges_;  // Sorted, inclusive, and with gaps between them.
};

}  // namespace pipec::rt::regex
