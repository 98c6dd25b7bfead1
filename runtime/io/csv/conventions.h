#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/abi/type.h"
#include "runtime/io/csv/spellings.h"
#include "runtime/io/csv/tokenizer.h"

namespace pipec::rt {

/// The rows at the start of a file, after its header.
struct Sample {
  std::string_view text;
  bool is_all = true;
  /// For each column, what it is read as, or kUnit.
  std::vector<Kind> kinds;
};

/// The decimal mark of one file, and its order of day and month. The sample is asked only when a cell needs
/// it.
class Conventions {
 public:
  static constexpr char kUnknownMark = 0;

  Conventions(const Dialect& dialect, Sample sample, char given_mark)
      : dialect_(dialect), sample_(std::move(sample)) {
    if (given_mark != kUnknownMark) decimal_mark_ = given_mark;
  }

  char decimal_mark();
  /// Whether 1.234 might be a thousand and more. Where `;` parts the fields, a point often groups digits.
  bool doubts_points() { return dialect_.separator == ";" && decimal_mark() == kUnknownMark; }
  DateOrder date_order();

 private:
  /// What a cell says of a choice between two ways, if it is a number or a date at all.
  enum class Vote : std::uint8_t { kUnfit, kEither, kFirst, kSecond };

  template <typename Judge>
  Vote poll(Kind kind, Kind other_kind, const Judge& judge) const;

  const Dialect& dialect_;
  Sample sample_;
  std::optional<char> decimal_mark_;
  std::optional<DateOrder> date_order_;
};

}  // namespace pipec::rt
