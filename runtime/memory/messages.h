#pragma once

#include <string_view>

#include "runtime/memory/row_layout.h"
#include "runtime/memory/runs.h"

namespace pipec::rt {

/// Adds the pages in one message from `encode_runs`.
void decode_pages(std::string_view message, const RowLayout& layout, Runs::Pages& pages);

}  // namespace pipec::rt
