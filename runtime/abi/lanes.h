// The layout in which generated code reads several rows of a matrix at once.
#pragma once

#include <cstdint>

#include "runtime/abi/value.h"

namespace pipec::rt {

inline constexpr std::int64_t kLanes = 16;

/// From a List of Lists of Floats to one List, ordered by group of kLanes rows, then by column, then by row.
/// The last group is filled with zeros. The result is empty if the rows differ in length, or are too few or
/// too many to gain.
extern "C" void pipe_interleave_rows(List* result, const List* matrix);

}  // namespace pipec::rt
