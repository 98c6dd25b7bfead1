#pragma once

#include <expected>
#include <string>

namespace pipec {

/// The bytes of a source file, or why they cannot be had.
std::expected<std::string, std::string> read_source_bytes(const std::string& path);

}  // namespace pipec
