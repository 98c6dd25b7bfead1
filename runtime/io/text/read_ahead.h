#pragma once

#include <memory>

#include "runtime/io/codecs/codecs.h"

namespace pipec::rt {

/// Takes a costly stream in blocks, which with `in_background` another thread reads ahead. The blocks are the
/// same either way, and so is the place where damage shows.
std::unique_ptr<ByteStream> read_ahead(std::unique_ptr<ByteStream> input, bool in_background);

}  // namespace pipec::rt
