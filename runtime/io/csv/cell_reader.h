#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/io/csv/conventions.h"

namespace pipec::rt {

enum class Reading : std::uint8_t { kRead, kUnfit, kAmbiguousNumber, kAmbiguousDate };

/// The type within an Option, or else the type itself.
inline const Type* payload_of(const Type* type) {
  return type->kind == Kind::kOption ? type->parts[0] : type;
}

/// Reads one cell as a value of any simple type. It defines what the quicker column readers must give.
class CellReader {
 public:
  CellReader(Conventions& conventions, std::string_view date_format)
      : conventions_(conventions), date_format_(date_format) {}

  /// A String borrows from the cell, which must then be padded.
  Reading read(const Type* type, std::string_view cell, Word* value);

  Conventions& conventions() { return conventions_; }
  bool takes_iso_dates() const {
    return !date_format_.starts_with("%Y-%d") && !date_format_.starts_with("%Y%d");
  }

 private:
  Reading read_trimmed(Kind kind, std::string_view text, Word& value);
  Reading read_int(std::string_view text, Word& value);
  Reading read_float(std::string_view text, Word& value);
  Reading spell_plainly(std::string_view text, std::string& plain);
  Reading read_time(Kind kind, std::string_view text, Word& value);
  Reading read_numeric_date(std::string_view text, std::optional<ClockTime>& time);

  Conventions& conventions_;
  std::string_view date_format_;  // Empty for none.
  DateSpeller dates_;
};

}  // namespace pipec::rt
