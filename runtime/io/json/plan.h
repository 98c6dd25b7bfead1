// What to do with each part of a JSON value: a tree that mirrors the Type, and that learns which keys follow
// which.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/rows.h"
#include "runtime/abi/type.h"

namespace pipec::rt::json {

struct Step;

/// How one member of an object starts: the bytes from the `{` or `,` before its key to the `:` after it. Most
/// files spell every row alike, so one comparison checks three tokens and finds the field.
struct Member {
  static constexpr std::size_t kHeadBytes = 16;

  /// Stands for "no guess". It matches nothing.
  static Member none;

  alignas(kHeadBytes) char head[kHeadBytes] = {};  // The start of `spelling`.
  std::uint32_t head_bits = ~0U;                   // One for each byte of it that counts.
  bool is_loose = false;                           // It yields to a key that names the field exactly.
  bool is_long = false;                            // The head is not all of it.
  Step* step = nullptr;
  Member* next = &none;   // What followed it last time,
  Member* other = &none;  // and the time before that differed.
  std::string spelling;
};

class MemberTable;

struct Step {
  enum class Action : std::uint8_t {
    kSkip,
    kInt,
    kFloat,
    kBool,
    kString,
    kTime,
    kOption,
    kRecord,
    kTuple,
    kList,
    kMap,
  };

  Step();
  Step(Step&&) noexcept;
  ~Step();

  /// The Member of a record that is spelt so, and has this key.
  Member& member(std::string_view spelling, std::string_view key);
  Member* find_member(std::string_view spelling) const;

  Action action = Action::kSkip;
  int offset = 0;  // In words, within the value that holds this one.
  const Type* type = nullptr;
  std::vector<Step> parts;  // As the Type's. A record has one more, which skips.
  std::string path;         // As a message names it: `items.cents`.

  // Of a record and its fields.
  Member start;  // Its `next` is the first member.
  std::vector<const Step*> required;
  std::uint64_t objects = 0;  // How many have been begun.
  std::uint64_t seen_in = 0;  // The last of them to hold this field.
  std::unique_ptr<MemberTable> members;

  // Of a List or a Set: zeroed room in the arena for its next items.
  Word* room = nullptr;
  Word* room_end = nullptr;

  std::vector<Word> entries;  // Of the Map being read.
};

/// Parts whose leaves are all unused are skipped, and so are the fields of the row that are marked
/// `supplied`.
Step plan_decoding(const Type* type, const Demand& demand, const std::vector<bool>& supplied);

/// A key of these types is a JSON string as it is. Any other is a string that holds the key's JSON.
inline bool is_text_key(const Type* key) {
  return key->kind == Kind::kString || key->kind == Kind::kDate || key->kind == Kind::kTimestamp;
}

/// Starts a `Some` whose payload ends in `None`, which `null` alone could not tell from `None`.
inline constexpr std::string_view kSomeOfNone = R"({"Some":)";

}  // namespace pipec::rt::json
