// Runs a Program. It passes runs of characters with vector instructions, and notes a way back only at a
// choice that the next byte does not settle, so most patterns are matched in one pass. The others may retrace
// their steps only so often, which keeps every search linear: past that the matcher gives up.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/values/regex/program.h"

namespace pipec::rt::regex {

enum class Outcome : std::uint8_t { kNoMatch, kMatch, kGaveUp };

/// Finds the first match that starts at or after `from`, in text that is followed by kReadPadding bytes. The
/// start and end of group i go to `slots[2 * i]` and the next, which are null if it took no part.
using Search = Outcome (*)(const Program& program, std::string_view text, const char* from,
                           const char** slots);

enum class Vectors : std::uint8_t { kNone, kAvx2, kAvx512 };

/// The widest that this CPU has.
Vectors best_vectors();
Search search_using(Vectors vectors);

}  // namespace pipec::rt::regex
