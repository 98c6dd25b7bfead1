// Which values of a typed format or a database fit which fields.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/abi/type.h"
#include "runtime/abi/value.h"

namespace pipec::rt {

/// Reads a decimal whose value is an Int, such as `3.0` or `1e3`, exactly.
bool parse_whole_decimal(std::string_view text, std::int64_t& result);

/// Whether a Float is a whole number that fits an Int.
bool whole_float_to_int(double number, Word& result);

/// Stores an instant as a Timestamp or, if it is a midnight, as a Date. Refuses what is out of range.
bool store_instant(Kind kind, __int128 micros, Word& result);

/// For a message.
std::string describe_instant(__int128 micros);

/// Reads ISO 8601 as a Date or a Timestamp, by the same rule.
bool parse_time_as(Kind kind, std::string_view text, Word& result);

/// The exact text of `digits` (which may start with a minus) over ten to the power of `scale`.
std::string place_decimal_point(std::string digits, int scale);

/// "column `n` holds `many`, which is not an Int"
std::string describe_misfit(std::string_view place, std::string_view value, const Type* type);

}  // namespace pipec::rt
