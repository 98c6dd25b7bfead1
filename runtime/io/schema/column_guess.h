#pragma once

#include <string_view>
#include <vector>

#include "runtime/io/csv/cell_reader.h"

namespace pipec::rt {

/// The narrowest type that loses nothing of the cells seen so far.
class ColumnGuess {
 public:
  void add(std::string_view cell, CellReader& reader);

  const Type* type() const;
  /// Whether every cell would be a number or a date, were it known how to read them.
  Reading ambiguity() const { return is_text() && !could_be_.empty() ? ambiguity_ : Reading::kRead; }
  bool is_text() const { return could_be_.empty() || !has_value_ || ambiguity_ != Reading::kRead; }

 private:
  bool fits(const Type* type, std::string_view text, CellReader& reader);

  std::vector<const Type*> could_be_ = {Type::of(Kind::kBool), Type::of(Kind::kInt), Type::of(Kind::kFloat),
                                        Type::of(Kind::kDate), Type::of(Kind::kTimestamp)};
  Reading ambiguity_ = Reading::kRead;
  bool has_value_ = false;
  bool has_empty_ = false;
  bool has_missing_ = false;
};

}  // namespace pipec::rt
