#pragma once

#include <memory>

#include "runtime/io/scan/file_source.h"

namespace pipec::rt::json {

/// JSON Lines, or one array.
std::unique_ptr<FileFormat> make_format();

}  // namespace pipec::rt::json
